"""`gofish serve`: tables in the browser. The server holds each game; a page only shows it."""
