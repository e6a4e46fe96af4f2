# The slides' settings; tools/build_slides.py uses this file as their _quarto.yml.
project:
  type: website
  resources: [katex/**]

website:
  favicon: icon.svg
  search: false

bibliography: references.bib
reference-section-title: References
lang: en-GB
crossref: { eq-labels: alpha A } # as on the website

format:
  html: default
  revealjs:
    theme: [default, slides.scss]
    width: 1280
    height: 720
    echo: true
    scrollable: true
    slide-number: true
    auto-stretch: false
    code-line-numbers: false
    html-table-processing: none
    tbl-colwidths: false
