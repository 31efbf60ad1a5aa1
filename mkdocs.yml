# `make docs` builds the site. Any broken link or anchor fails the build.
site_name: gofish_env
site_dir: build/site
use_directory_urls: false
strict: true
validation:
  absolute_links: warn
  anchors: warn
  unrecognized_links: warn
hooks: [docs/site_hooks.py]
theme:
  name: mkdocs
  highlightjs: false  # It would be fetched from another site.
  navigation_depth: 3
nav:
  - README.md
  - docs/tutorial.md
  - Guides:
      - docs/libraries.md
      - docs/language-models.md
      - docs/offline-data.md
      - docs/training.md
      - docs/search.md
      - docs/arena.md
      - docs/benchmark.md
      - docs/exploitability.md
      - docs/moves.md
      - docs/serving.md
      - docs/playing.md
      - docs/studies.md
      - docs/contests.md
      - docs/other-bots.md
  - Reference:
      - docs/rules.md
      - docs/literature.md
      - docs/environments.md
      - docs/observations.md
      - docs/bots.md
      - docs/formats.md
      - docs/api.md
      - docs/architecture.md
      - CHANGELOG.md
  - Results:
      - docs/champion.md
      - docs/literature-agents.md
      - docs/signals.md
      - docs/results/leaderboard.md
      - docs/results/training.md
      - docs/results/speed.md
      - docs/results/accuracy.md
