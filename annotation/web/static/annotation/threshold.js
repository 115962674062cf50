// A click on a point of the chart puts its threshold into the form.
import "./charts.js";

const field = document.getElementById("id_threshold");

document.getElementById("coverage").on("plotly_click", ({ points }) => {
  field.value = points[0].text;
  field.focus({ preventScroll: true });
});
