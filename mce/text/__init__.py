"""Reading and writing text: Markdown, sentences, words, dates and shell commands."""
