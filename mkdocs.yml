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
