"""The numbers behind every table and plot: estimates, rankings and tests.

A `Dataset` holds the records. `contests_of` groups them into the `Sample`s that are compared on
each problem, `Standings` ranks one such contest, and a `Comparison` holds the standings of all.
`notes` has the sentences that a reader needs beside those numbers. Nothing here lays out a table.
"""
