"""File handling that every part of Arena shares: whole writes, safe names, and bytes to text."""
