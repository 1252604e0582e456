"""A class's people and their entries: the roster, downloads, marks and hints of copying.

`register` says whose each entry is, for `arena import` (`importing`), a league and the site alike.
`enrolling` makes each student's row from it. `gradebook` writes those rows for the organiser, and
`filling` and `returning` for a course site. `hints` looks for copying.
"""
