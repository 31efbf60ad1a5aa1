// The [value, text] pairs of a menu.

export const numbers = (...values) => values.map((value) => [value, value]);
export const range = (low, high) => numbers(...Array(high + 1).keys()).slice(low);
export const named = (values) => Object.entries(values).map(([text, value]) => [value, text]);
