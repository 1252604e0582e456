"""A class's people and their entries: the roster, downloads, the gradebook and hints of copying.

`register` says whose each entry is, for `arena import` (`importing`), a league and the site alike.
`gradebook` is made from it. `hints` looks for copying.
"""
