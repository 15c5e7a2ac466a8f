package table

import (
	"math"
	"strconv"
	"strings"
)

// TextCell returns text as a CSV cell that a spreadsheet will not run as a formula.
func TextCell(text string) string {
	start := strings.TrimLeft(text, " \t\r\n")
	if _, number := read(text, Point); !number && start != "" && strings.ContainsAny(start[:1], "=+-@") {
		return "'" + text
	}
	return text
}

// NumberCell returns the shortest digits that read back as exactly x, with an exponent only where x is extreme.
func NumberCell(x float64) string {
	if size := math.Abs(x); size >= 1e-4 && size < 1e16 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
