// Files that are made from the page itself, so that they can be had wherever it travels.

const fileAddress = (text, type) => URL.createObjectURL(new Blob([text], { type }));

/** A cell's text, its footnote marks, and the small print below it: an interval, counts or both. */
function cellContent(cell) {
  const copy = cell?.cloneNode(true) ?? document.createElement("td");
  const words = (part) => part.textContent.replace(/\s+/g, " ").trim();
  const take = (selector) => [...copy.querySelectorAll(selector)].map((part) => (part.remove(), words(part)));
  const counts = take("small span");
  const details = [...take("small"), ...counts].filter(Boolean);
  return { marks: take("sup").join(","), text: words(copy), details };
}

function tableContent(holder) {
  const table = holder.querySelector("table");
  const head = [...table.rows[0].cells];
  const rows = [...table.rows].map((row) => head.map((_, i) => cellContent(row.cells[i])));
  const notes = [...holder.closest(".tables").querySelectorAll(".notes li")].map((note) => `[${note.dataset.mark}] ${note.textContent.trim()}`);
  if (document.querySelector(".simulated")) notes.push("Simulated data.");
  return { rows, notes, left: head.map((cell, i) => i === 0 || cell.matches(".words")) };
}

function markdownTable({ rows, notes, left }) {
  const escaped = (text) => text.replace(/[\\`*_<>|[\]&~$]/g, "\\$&");
  const flat = ({ text, marks, details }) => text + (marks && ` [${marks}]`) + (details.length ? ` (${details.join("; ")})` : "");
  const line = (cells) => `| ${cells.join(" | ")} |\n`;
  const [head, ...body] = rows.map((row) => line(row.map(flat).map(escaped)));
  return [head, line(left.map((words) => (words ? ":--" : "--:"))), ...body, ...notes.map((note) => `\n${escaped(note)}\n`)].join("");
}

/** What plain pdfLaTeX would obey, join into another sign, or not know. */
const latexNames = {
  "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "<": "\\textless{}", ">": "\\textgreater{}",
  "|": "\\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": "\\textasciigrave{}", '"': '\\texttt{"}',
  "′": "$'$", "η": "$\\eta$", "²": "$^2$", "−": "$-$", "µ": "$\\mu$", "≥": "$\\geq$", "≤": "$\\leq$", "≈": "$\\approx$",
  ...Object.fromEntries([..."&%$#_{}"].map((sign) => [sign, `\\${sign}`])),
};

const latexText = (text) => [...text].map((sign) => latexNames[sign] ?? sign).join("").replace(/([-'])(?=\1)/g, "$1{}");

/** A cell takes several lines, as on the page, so that the table fits the paper with no package. */
function latexLines({ text, marks, details }, letters) {
  const lines = (text.match(new RegExp(`\\S.{0,${letters - 1}}(?=\\s|$)|\\S+`, "gu")) ?? [""]).map(latexText);
  if (marks) lines.push(`${lines.pop()}$^{\\mathrm{${marks}}}$`);
  return [...lines, ...details.map((detail) => `{\\scriptsize ${latexText(detail)}}`)];
}

function latexTable({ rows, notes, left }) {
  const wordColumns = left.filter(Boolean).length;
  const roomForWords = Math.max(14, Math.floor((84 - 12 * (left.length - wordColumns)) / wordColumns));
  const [head, ...body] = rows.map((row, place) => {
    const cells = row.map((cell, i) => latexLines(cell, left[i] ? roomForWords : place === 0 ? 10 : 16));
    const height = Math.max(...cells.map((lines) => lines.length));
    return Array.from({ length: height }, (_, i) => `${cells.map((lines) => lines[i] ?? "").join(" & ")} \\\\`).join("\n");
  });
  const columns = left.map((words) => (words ? "l" : "r")).join("");
  const lines = ["{\\footnotesize\\setlength{\\tabcolsep}{3pt}\\noindent", `\\begin{tabular}{${columns}}`, "\\hline", head, "\\hline", ...body, "\\hline", "\\end{tabular}"];
  const latex = `${[...lines, ...notes.map((note) => `\n\\noindent ${latexText(note)}`)].join("\n")}\\par}\n`;
  return /[^\p{Script=Latin}\0-\u00FF–—…→]/u.test(latex) ? `% Some of these letters need LuaLaTeX or XeLaTeX, and a font that has them.\n${latex}` : latex;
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
