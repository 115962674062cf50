// The place in the list of items, kept for this browser tab: {address, items, current, top, ticked}.

const key = (list) => `place:${list}`;

export const recall = (list) => JSON.parse(sessionStorage.getItem(key(list)));

export const remember = (list, place) => sessionStorage.setItem(key(list), JSON.stringify(place));
