"""Linking for several builds at once: the commands of a compile database, and variants.

A build is known by its position, and a set of builds by a mask. One walk serves them all, so a header is linked once
for each distinct outcome, however many builds reach it.
"""
