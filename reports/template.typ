// Lays out the blocks of reports/blocks.py. All text arrives as JSON strings, never as markup.
#let report = json(bytes(sys.inputs.document))
#let attachments = json(bytes(sys.inputs.attachments))

// Everything is set at this size, which pdf.py picks so that the last page is well filled.
#let zoom = float(sys.inputs.zoom)
#let pt = zoom * 1pt

#let accent = rgb("#0b4f80")
#let good = rgb("#00694d")
#let grey = luma(90)
#let sans(..look, body) = text(font: "DejaVu Sans", ..look, body)
#let small-note(body) = sans(size: 7.3 * pt, fill: grey, body)
// Lets an endless word break rather than run off the page.
#show regex("\\S{40,}"): word => word.text.clusters().map(box).join()

#set document(title: report.title, date: none)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5 * pt, lang: "en", ligatures: false)
#set par(leading: 0.55em, spacing: 0.9em)
#set list(spacing: 0.7em, marker: text(fill: accent)[•])
#set page(
  paper: report.paper,
  margin: (x: 18mm, top: 18mm, bottom: 20mm),
  footer: context grid(
    columns: (1fr, auto),
    gutter: 2em,
    box(height: 1em, clip: true, inset: (top: 2pt), small-note(report.title)),
    box(inset: (top: 2pt), small-note(counter(page).display())),
  ),
)
#show heading: set text(font: "DejaVu Sans", fill: accent)
#show heading.where(level: 1): set text(size: 17pt)
#show heading.where(level: 1): set block(above: 2em, below: 1em)
#show heading.where(level: 2): set text(size: 10.5pt)
#show heading.where(level: 2): set block(above: 1.6em, below: 0.8em)
#show heading.where(level: 3): set text(size: 11.5pt)
#show heading.where(level: 3): set block(above: 1.4em, below: 0.7em)

#for it in attachments {
  pdf.attach(it.name, bytes(it.bytes), relationship: "source", description: "The rules behind this report")
}

#let grid-of(it, size: 9.5 * pt, even: false, half: false) = block(breakable: it.rows.len() > 14, above: 1.2em, {
  let count = it.headings.len()
  if it.title != "" {
    block(sticky: true, below: 0.6em, sans(size: 9 * pt, weight: "bold", it.title))
  }
  set text(size: size, number-width: "tabular")
  let group = if it.group != "" { ([], table.cell(colspan: count - 1, align: center, emph(it.group))) }
  let few = even and count < 4 and not half  // a value stays near its row's label
  table(
    columns: it.widths.map(width => if even and width > 0 { auto } else if few { 9em } else if width > 0 { width * 1fr } else if even { 1fr } else { auto }),
    align: (x, y) => (if it.widths.at(x) > 0 { left } else { right }) + (if y < 2 and even { bottom } else { top }),
    inset: (x: 4 * pt, y: 3.2 * pt),
    stroke: none,
    fill: (x, y) => if y > int(group != none) and calc.even(y - int(group != none)) { luma(243) },
    table.header(..group, ..it.headings.map(strong), table.hline(stroke: 0.6pt + accent)),
    ..it.rows.flatten(),
  )
  if it.note != "" { block(above: 0.6em, small-note(it.note)) }
})

// Shrinks what must stay on one page.
#let one-page(body) = layout(page => {
  let fit = (1, 0.92, 0.85, 0.78, 0.7, 0.6, 0.5).find(factor => (
    measure(block(width: page.width / factor, body)).height * factor < page.height
  ))
  if fit == none { body } else { scale(fit * 100%, reflow: true, block(width: page.width / fit, body)) }
})

#let laid-out(it) = if it.kind == "heading" {
  heading(level: it.level, outlined: it.level < 3, it.text)
} else if it.kind == "paragraph" {
  par(it.text)
} else if it.kind == "bullets" {
  list(..it.items.map(((lead, rest)) => [#strong(lead) #rest]))
} else if it.kind == "table" {
  grid-of(it)
} else if it.kind == "chart" {
  block(breakable: false, above: 1.8em, {
    show heading: set text(size: 8.5pt, weight: "regular")
    show heading: set block(above: 0em, below: 0.7em)
    heading(level: 2, it.question)
    block(below: 0.7em, sans(size: 9.6 * pt, weight: "bold", it.answer))
    image(bytes(it.svg), format: "svg", width: calc.min(zoom, 1) * 100%, alt: it.answer)
    block(above: 0.4em, small-note(it.note))
  })
} else if it.kind == "verdict" {
  let words = {
    let tone = if it.lead == "Missed." { rgb("#b3261e") } else if it.lead == "Met." { good } else { accent }
    block(below: 0.7em, sans(size: 8.5 * pt, weight: "bold", fill: tone, it.lead))
    block(below: 0.7em, text(size: 11.5 * pt, it.text))
    if it.advice != "" {
      block(below: 0.7em, width: 100%, fill: rgb("#eaf3fa"), inset: 5 * pt, radius: 2pt, text(size: 10 * pt, it.advice))
    }
    if it.note != "" { small-note(it.note) }
  }
  block(breakable: false, above: 0.9em, below: 0.9em, inset: (bottom: 0.7em), stroke: (bottom: 0.4pt + luma(200)), width: 100%,
    if it.svg == "" { words } else {
      let picture = image(bytes(it.svg), format: "svg", width: 100%, alt: it.text)
      grid(columns: (1fr, 200 * pt), gutter: 1.2em, words, picture)
    },
  )
} else if it.kind == "small print" {
  block(above: 2em, breakable: false, small-note(it.items.map(((lead, rest)) => [#strong(lead) #rest]).join(" ")))
} else if it.kind == "card" and report.long {
  pagebreak(weak: true)
  one-page({
    show heading: set text(size: 17pt)
    heading(level: 2, it.text)
    for each in it.tables { grid-of(each, size: 10pt, even: true) }
  })
  pagebreak(weak: true)
} else if it.kind == "card" {
  show heading: set text(size: 13 * pt)
  heading(level: 2, it.text)
  // Narrow tables stand side by side.
  let narrow = it.tables.all(each => each.headings.len() <= 5) and calc.even(it.tables.len())
  for row in it.tables.chunks(if narrow { 2 } else { 1 }) {
    block(breakable: not narrow, above: 1.2em, grid(columns: (1fr,) * row.len(), gutter: 1.6em, ..row.map(each => grid-of(each, even: true, half: narrow))))
  }
}

#one-page({
  show heading.where(level: 1): set text(size: 21 * pt)
  show heading.where(level: 1): set block(below: 0.6em)
  heading(level: 1, outlined: false, bookmarked: true, report.title)
  block(below: 0.7em, sans(size: 9 * pt, fill: grey, report.subtitle))
  line(length: 100%, stroke: 1pt + accent)
  for it in report.summary { laid-out(it) }
})

#if report.long {
  pagebreak()
  show outline.entry.where(level: 1): set text(weight: "bold")
  show outline.entry.where(level: 1): set block(above: 1em)
  outline(title: "Contents", depth: 2, indent: 1.2em)
}

#for it in report.body { laid-out(it) }

#context [#metadata((here().page(), here().position().y / page.height)) <end>]
