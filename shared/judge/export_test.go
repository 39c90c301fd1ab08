package judge

var Compare = compare
