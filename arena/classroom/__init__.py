"""A class's people and their entries: the roster, downloads, the gradebook and hints of copying.

`register` says whose each entry is, for `arena import` (`importing`), a league and the site alike.
`gradebook` is made from it, and `filling` and `returning` make the files that go back to a course
site. `hints` looks for copying.
"""
