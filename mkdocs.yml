site_name: ssga_fast
site_description: Study, invent and choose selection and replacement in genetic algorithms.

theme:
  name: material
  # The site needs no other server, and so also works offline.
  font: false
  features: [content.code.copy, navigation.sections, search.highlight]

nav:
  - Overview: index.md
  - Tutorials:
      - tutorials/choose-a-strategy.md
      - tutorials/why-did-it-win.md
      - tutorials/a-strategy-of-your-own.md
      - tutorials/tune-a-slow-function.md
      - tutorials/from-a-sweep-to-a-paper.md
  - Set up a study:
      - topics/algorithms.md
      - topics/structure.md
      - topics/asynchronous.md
      - topics/problems.md
      - topics/functions.md
      - topics/changing-and-noisy.md
      - topics/sweeps.md
      - topics/racing.md
  - Read its outcome:
      - topics/results.md
      - topics/figures.md
      - topics/genealogies.md
  - Run the winner:
      - topics/optimize.md
      - topics/workers.md
      - topics/spaces.md
      - topics/ask-and-tell.md
  - Check the two papers:
      - topics/takeover.md
      - topics/branching.md
      - topics/second-chance.md
  - Reference:
      - reference/api.md
      - reference/calls.md
      - reference/algorithms.md
      - reference/problems.md
      - reference/results.md
      - reference/statistics.md
      - reference/text-forms.md
      - reference/command-line.md
      - reference/storage.md
      - reference/journal.md
      - reference/limits.md
  - Project:
      - performance.md
      - architecture.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true
            inherited_members: true
            # The second filter hides what values offer to the rest of the package.
            filters: ["!^_", "!^(cells|chosen|derived|form|head|identity|kinds|members|named|read)$"]
            docstring_section_style: list
            docstring_options:
              warn_missing_types: false
              warn_unknown_params: false
