# Does a cited link lead to a page? The site's reply decides, and no model is asked.
format_version: 1
name: links
text_name: reply
items_name: links
instructions: |
  A link is alive if its site serves a page for it, and dead if the site says that there is no
  such page. A link that is blocked, or whose fetch failed, gets no label.
labels:
  - name: none
    credit: 0
    meaning: The answer cites nothing.
  - name: dead
    credit: 0
    meaning: The site answers 404 or 410.
  - name: alive
    credit: 1
    meaning: The site serves a page, after any redirects.
