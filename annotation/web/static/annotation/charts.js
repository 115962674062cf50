// Draws the charts that annotation/web/charts.py describes.

const COLOURS = ["#4565b0", "#d1703c", "#2a9178", "#a75ba6", "#b8922a", "#c9506b", "#4aa0c4", "#7a8b3a"];
const MARKERS = ["circle", "square", "diamond", "triangle-up", "cross", "star", "triangle-down", "x"];

const onScreen = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
/** A file is for a paper, whatever the reader's theme. */
const onPaper = (name) => ({ card: "#fff", ink: "#000", muted: "#666", line: "#ddd" })[name];

/** Plotly reads a subset of HTML in every label, and decodes these entities. */
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const axis = (title, more) => ({
  title: { text: plain(title), standoff: 8 },
  zeroline: false,
  automargin: true,
  fixedrange: true,
  ...more,
});

const errorBars = (line) => ({
  array: line.highs.map((high, at) => (high ?? line.values[at]) - line.values[at]),
  arrayminus: line.lows.map((low, at) => line.values[at] - (low ?? line.values[at])),
  thickness: 1,
});

const kinds = {
  lines: (chart, colour) => ({
    data: chart.lines.map((line, index) => ({
      name: plain(line.name),
      x: chart.x,
      y: line.values,
      mode: line.is_floor ? "lines" : "lines+markers",
      line: line.is_floor ? { color: colour("muted"), dash: "dash" } : { color: COLOURS[index % COLOURS.length] },
      marker: { symbol: MARKERS[index % MARKERS.length], size: 7 },
      ...(line.lows.length && { error_y: errorBars(line) }),
    })),
    layout: {
      height: chart.isFraction || chart.isLog ? 360 : 270,
      hovermode: "x unified",
      showlegend: true,
      legend: { orientation: "h", y: 1.02, yanchor: "bottom" },
      xaxis: axis(chart.xTitle, {
        showgrid: false,
        visible: chart.x.length > 0,
        ...(chart.isLog ? { type: "log", tickvals: chart.x, tickformat: ",d" } : { dtick: Math.max(1, Math.ceil(chart.x.length / 12)) }),
      }),
      yaxis: axis(chart.yTitle, { hoverformat: ".3f", visible: chart.x.length > 0, ...(chart.isFraction && { range: [0, 1.02] }) }),
    },
  }),
  points: (chart) => ({
    data: chart.lines.map(({ name, points }, index) => {
      const [values, lows, highs] = ["value", "low", "high"].map((part) => points.map((point) => point.estimate[part]));
      return {
        name: plain(name),
        x: points.map((point) => point.x),
        y: values,
        text: points.map((point) => plain(point.name)),
        hovertemplate: "%{text}: %{y}<extra></extra>",
        mode: "lines+markers",
        line: { color: COLOURS[index % COLOURS.length] },
        marker: { symbol: MARKERS[index % MARKERS.length], size: 8 },
        error_y: errorBars({ values, lows, highs }),
      };
    }),
    layout: {
      height: 290,
      showlegend: true,
      legend: { orientation: "h", y: 1.02, yanchor: "bottom" },
      xaxis: axis(chart.xTitle, {
        showgrid: false,
        ...(chart.ticks.length
          ? { tickvals: [...chart.ticks.keys()], ticktext: chart.ticks, range: [-0.5, chart.ticks.length - 0.5] }
          : { rangemode: "tozero", tickformat: ",d" }),
      }),
      yaxis: axis(chart.yTitle, { maxallowed: 1.02, ...(chart.isPercent ? { tickformat: "~%", hoverformat: ".1%" } : { hoverformat: ".3f" }) }),
    },
  }),
  intervals: (chart) => {
    const [values, lows, highs] = ["value", "low", "high"].map((part) => chart.rows.map((row) => row[part]));
    const y = [...chart.names.keys()];
    const shortened = (name) => ([...name].length > 24 ? `${[...name].slice(0, 23).join("")}…` : name);
    return {
      data: [
        {
          x: values,
          y,
          text: chart.names.map(plain),
          hovertemplate: "%{text}: %{x:.2f}<extra></extra>",
          mode: "markers",
          marker: { color: COLOURS[0], size: 10 },
          error_x: { ...errorBars({ values, lows, highs }), thickness: 2 },
        },
      ],
      layout: {
        height: 80 + 36 * y.length,
        xaxis: axis(chart.title),
        yaxis: axis("", { tickvals: y, ticktext: chart.names.map(shortened).map(plain), range: [y.length - 0.5, -0.5], ticklabelstandoff: 8 }),
      },
    };
  },
  bars: (chart) => ({
    data: [{ type: "bar", orientation: "h", x: chart.values, y: chart.names.map(plain), marker: { color: COLOURS[0] } }],
    layout: {
      height: 70 + 33 * chart.names.length,
      bargap: 0.45,
      xaxis: axis(chart.title, { hoverformat: ".1f", ...(chart.limit && { range: [0, chart.limit] }) }),
      yaxis: axis("", { type: "category", autorange: "reversed", ticklabelstandoff: 8 }),
    },
  }),
};

function plot(source, colour) {
  const chart = JSON.parse(source.textContent);
  const { data, layout } = kinds[chart.type](chart, colour);
  layout.xaxis.gridcolor = layout.yaxis.gridcolor = colour("line");
  const look = {
    paper_bgcolor: colour("card"),
    plot_bgcolor: colour("card"),
    font: { family: getComputedStyle(document.body).fontFamily, color: colour("ink") },
    margin: { t: 10, r: 16, b: 10, l: 10 },
  };
  return { data, layout: { ...look, ...layout } };
}

function drawAll() {
  for (const source of document.querySelectorAll("[data-chart]")) {
    const { data, layout } = plot(source, onScreen);
    const figure = document.getElementById(source.dataset.chart);
    figure.style.height = `${layout.height}px`;
    Plotly.react(figure, data, layout, { displayModeBar: false, responsive: true });
  }
}

function save(event) {
  const { saveChart: name, format } = event.target.dataset ?? {};
  if (!name) return;
  const figure = plot(document.querySelector(`[data-chart="${name}"]`), onPaper);
  const scale = format === "png" ? 3 : 1; // enough for print
  Plotly.downloadImage(figure, { format, scale, filename: name, width: 720, height: figure.layout.height });
}

drawAll();
document.addEventListener("refreshed", drawAll);
document.addEventListener("click", save);
