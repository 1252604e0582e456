"""The show for a room, as show.html and on a site's projector.

The template scenes.html holds the scenes, `timeline` lists the frames in which they appear, and
show.js steps through those. What a frame shows, and how long it lasts, follows only from results
that the room has already seen.
"""
