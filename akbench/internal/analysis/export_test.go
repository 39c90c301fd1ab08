package analysis

// Play lets the simulation of "akbench improve", whose package imports this one, do without a database.
var Play = play
