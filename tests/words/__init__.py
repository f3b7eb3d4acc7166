"""An independent count of what was said in transcripts, and of where Reprieve gives it back.

A module for each client decides who said what, by rules that share no code with Reprieve's
readers. `places` collects what Reprieve shows, `count` compares the two, and `strings` accounts for
every other long string. `python -m tests.words HOME` runs all of it on a copy of any home.
"""
