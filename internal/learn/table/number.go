package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Mark is a decimal mark. The zero value leaves it open.
type Mark byte

// The decimal marks.
const (
	Point Mark = '.'
	Comma Mark = ','
)

// ParseMark reads "point", "comma" or "".
func ParseMark(text string) (Mark, error) {
	switch strings.ToLower(text) {
	case "":
		return 0, nil
	case "point", ".":
		return Point, nil
	case "comma", ",":
		return Comma, nil
	}
	return 0, fmt.Errorf("unknown decimal mark %s: use point or comma", Quote(text))
}

// Why a cell is not a number.
var (
	ErrEmpty = errors.New("the cell is empty")
	ErrText  = errors.New("the cell is not a finite number")
)

// notation says how a file writes numbers that read two ways, such as 1,234.
type notation struct {
	mark    Mark
	certain bool // the other mark groups thousands; otherwise a number that may use it so is refused
}

// chooseNotation takes the mark that the user gave, or that the first rows show, or that goes with the separator.
func chooseNotation(given Mark, l layout) notation {
	if given != 0 {
		return notation{given, true}
	}
	var points, commas bool
	for _, row := range l.rows {
		for _, cell := range row.cells {
			_, withPoint := read(cell, Point)
			_, withComma := read(cell, Comma)
			points = points || withPoint && !withComma
			commas = commas || withComma && !withPoint
		}
	}
	switch {
	case points && !commas:
		return notation{Point, true}
	case commas && !points:
		return notation{Comma, true}
	case l.separator != ';' || len(l.header.cells) == 1:
		return notation{mark: Point}
	case !points:
		return notation{mark: Comma}
	}
	return notation{}
}

func (n notation) parse(cell string) (float64, error) {
	if n.mark != 0 && strings.IndexByte(cell, byte(n.mark.other())) < 0 {
		if x, ok := read(cell, n.mark); ok {
			return x, nil
		}
	}
	withPoint, pointReads := read(cell, Point)
	withComma, commaReads := read(cell, Comma)
	switch {
	case pointReads && commaReads && withPoint != withComma && !n.certain:
		return 0, fmt.Errorf("%s could be %v or %v: say which mark is the decimal one with --decimal point or --decimal comma",
			Quote(cell), withPoint, withComma)
	case commaReads && (!pointReads || n.mark == Comma):
		return withComma, nil
	case pointReads:
		return withPoint, nil
	case IsEmpty(cell):
		return 0, ErrEmpty
	}
	return 0, ErrText
}

func (m Mark) other() Mark { return Point + Comma - m }

// IsEmpty reports whether a cell is blank or holds a usual sign for a missing number.
func IsEmpty(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "–", "—", ".":
		return true
	}
	return false
}

// grouped matches a number whose thousands are set apart, in threes or in the Indian way, with _ for the group mark.
var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((_\d{3})+|(_\d\d)+_\d{3})(\.\d*)?$`)

// read reads a finite number with the given decimal mark.
func read(cell string, mark Mark) (float64, bool) {
	foreign := false
	cell = strings.Map(func(r rune) rune {
		switch r {
		case rune(mark):
			return '.'
		case rune(mark.other()), ' ', '\u00a0', '\u2009', '\u202f', '\'', '’':
			return '_'
		case '−', '–':
			return '-'
		}
		foreign = foreign || !('0' <= r && r <= '9' || strings.ContainsRune("+-eE", r))
		return r
	}, cell)
	if foreign || strings.Contains(cell, "_") && !grouped.MatchString(cell) {
		return 0, false
	}
	x, err := strconv.ParseFloat(strings.ReplaceAll(cell, "_", ""), 64)
	return x, err == nil && !math.IsInf(x, 0)
}

// ParseNumber reads a number whose notation is not in doubt, such as a label.
func ParseNumber(text string) (float64, bool) {
	x, err := notation{Point, true}.parse(text)
	return x, err == nil
}
