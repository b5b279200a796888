/** The service's messages are lower-case clauses. One that starts with a file's name, or with depthid, keeps its case. */
export const sentence = (clause) =>
  clause.replace(/^(?!depthid )[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/(?<![.?!])$/, ".");
