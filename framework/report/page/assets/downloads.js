// Files that are made from the page itself, so that they can be had wherever it travels.

const fileAddress = (text, type) => URL.createObjectURL(new Blob([text], { type }));

/** A cell on one line: its figure, its interval and counts in brackets, and its footnote marks. */
function cellText(cell) {
  const copy = cell.cloneNode(true);
  copy.querySelectorAll("small span").forEach((counts) => counts.previousSibling && counts.before("; "));
  copy.querySelectorAll("small").forEach((small) => small.replaceWith(` (${small.textContent.trim()})`));
  copy.querySelectorAll("sup").forEach((marks) => marks.replaceWith(` [${marks.textContent}]`));
  return copy.textContent.replace(/\s+/g, " ").trim();
}

function tableContent(holder) {
  const table = holder.querySelector("table");
  const width = table.rows[0].cells.length;
  const rows = [...table.rows].map((row) => Array.from({ length: width }, (_, i) => (row.cells[i] ? cellText(row.cells[i]) : "")));
  const notes = [...holder.closest(".tables").querySelectorAll(".notes li")].map((note) => `[${note.dataset.mark}] ${note.textContent.trim()}`);
  if (document.querySelector(".simulated")) notes.push("Simulated data.");
  return { rows, notes, left: [...table.rows[0].cells].map((cell, i) => i === 0 || cell.matches(".words")) };
}

function markdownTable({ rows, notes, left }) {
  const escaped = (text) => text.replace(/[\\`*_<>|[\]&~$]/g, "\\$&");
  const line = (cells) => `| ${cells.join(" | ")} |\n`;
  const [head, ...body] = rows.map((row) => line(row.map(escaped)));
  return [head, line(left.map((words) => (words ? ":--" : "--:"))), ...body, ...notes.map((note) => `\n${escaped(note)}\n`)].join("");
}

const latexNames = {
  "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "<": "\\textless{}", ">": "\\textgreater{}",
  "|": "\\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "′": "$'$", "η": "$\\eta$", "²": "$^2$", "−": "$-$", "µ": "$\\mu$",
};

function latexTable({ rows, notes, left }) {
  const escaped = (text) => text.replace(/[\\~^<>|[\]*′η²−µ&%$#_{}]/g, (sign) => latexNames[sign] ?? `\\${sign}`);
  const [head, ...body] = rows.map((row) => `${row.map(escaped).join(" & ")} \\\\`);
  const columns = left.map((words) => (words ? "l" : "r")).join("");
  const lines = [`\\begin{tabular}{${columns}}`, "\\hline", head, "\\hline", ...body, "\\hline", "\\end{tabular}"];
  return `${[...lines, ...notes.map((note) => `\n${escaped(note)}`)].join("\n")}\n`;
}

/** A link whose file is made only when it is clicked. */
function downloadLink(label, name, type, content) {
  const link = Object.assign(document.createElement("a"), { textContent: label, download: name, href: "data:," });
  link.addEventListener("click", () => (link.href = fileAddress(content(), type)));
  return link;
}

document.querySelectorAll(".tables .table").forEach((holder, index) => {
  const links = Object.assign(document.createElement("p"), { className: "downloads" });
  links.append(
    downloadLink("LaTeX", `table-${index + 1}.tex`, "application/x-tex", () => latexTable(tableContent(holder))),
    downloadLink("Markdown", `table-${index + 1}.md`, "text/markdown", () => markdownTable(tableContent(holder))),
  );
  holder.after(links);
});

for (const figure of document.querySelectorAll("figure:has(svg)")) {
  const drawing = () => new XMLSerializer().serializeToString(figure.querySelector("svg"));
  figure.querySelector("figcaption").prepend(downloadLink("SVG", `${figure.dataset.name}.svg`, "image/svg+xml", drawing));
}
