/** The service's messages are lower-case clauses. One that starts with a file's name, or with depthid, keeps its case. */
export const sentence = (clause) =>
  clause.replace(/^(?!depthid )[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/(?<![.?!])$/, ".");

export const capitalised = (text) => text.replace(/^./u, (first) => first.toUpperCase());

export const byText = new Intl.Collator(undefined, { numeric: true }).compare;

export const byName = (a, b) => byText(a.name, b.name);

// Unicode does not take these apart into a letter and a mark.
const PLAIN_LETTERS = {
  ł: "l",
  ø: "o",
  đ: "d",
  ð: "d",
  ħ: "h",
  ŧ: "t",
  ı: "i",
  ß: "ss",
  æ: "ae",
  œ: "oe",
  þ: "th",
  ς: "σ",
  "’": "'",
};

/** As someone would type it on a keyboard that lacks its letters. */
export const folded = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/./gu, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/\s+/g, " ")
    .trim();
