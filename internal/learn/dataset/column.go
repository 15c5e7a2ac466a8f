package dataset

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/epsnet/epsnet/internal/learn/table"
)

// place is a cell's line and text, kept for a message.
type place struct {
	line int
	text string
}

// tally counts cells of one kind, and remembers the first.
type tally struct {
	count int
	first place
}

func (t *tally) add(line int, text string) {
	t.count++
	if t.count == 1 {
		t.first = place{line, strings.Clone(text)} // or it would keep its whole row
	}
}

// level is one of a column's distinct values.
type level struct {
	place             // where it first appears
	key      string   // the same for all its spellings
	others   []string // the spellings that were merged into it
	index    int
	quantity float64 // NaN unless it is a number
}

// column gathers a column both as numbers and as categories, until the last row shows which it is.
type column struct {
	name   string
	values []float64         // NaN where the cell is not a number
	codes  []uint16          // each row's level; nil once there are too many
	levels map[string]*level // by spelling, in Unicode's composed form
	keys   map[string]bool   // of the levels

	numbers, empty, texts, units, measures, garbled tally
	ambiguity                                       error
}

// withUnit matches amounts such as 12% and $3.50, which must not pass for categories.
var withUnit = regexp.MustCompile(`^[-−(]?(\p{Sc}[\s\p{Z}]?[-−]?[\d.,\p{Z}]+|[\d.,\p{Z}]+[%\p{Sc}])\)?$`)

// withLetters matches measures such as 1.5 kg. A few different ones, such as 1st and 2nd, do make categories.
var withLetters = regexp.MustCompile(`^[-−]?\d[\d.,]*\p{Z}?[\pL°][\pL/²³]{0,7}$`)

// add takes a cell of the reader's row, and returns how many bytes of text it keeps.
func (c *column) add(r *table.Reader, index int) (kept int) {
	text := r.Text(index)
	x, err := r.Parse(index)
	switch err {
	case nil:
		c.numbers.add(r.Line(), text)
	case table.ErrEmpty:
		c.empty.add(r.Line(), text)
	case table.ErrText:
		c.texts.add(r.Line(), text)
		if withUnit.MatchString(text) {
			c.units.add(r.Line(), text)
		} else if withLetters.MatchString(text) {
			c.measures.add(r.Line(), text)
		}
		if table.Garbled(text) {
			c.garbled.add(r.Line(), text)
		}
	default:
		if c.ambiguity == nil {
			c.ambiguity = r.Errorf(index, "%v", err)
		}
	}
	if err != nil {
		x = math.NaN()
	}
	c.values = append(c.values, x)
	if c.levels == nil {
		return 0
	}
	text = portable(text, x, err == nil)
	spelling := norm.NFC.String(text)
	l := c.levels[spelling]
	if l == nil {
		key := strings.Clone(levelKey(text, x, err == nil))
		c.keys[key] = true
		if len(c.keys) > maxCategories || len(c.levels) == maxSpellings {
			c.levels, c.keys, c.codes = nil, nil, nil
			return 0
		}
		l = &level{place: place{r.Line(), strings.Clone(text)}, key: key, index: len(c.levels), quantity: x}
		c.levels[strings.Clone(spelling)] = l
		kept = len(text)
	}
	c.codes = append(c.codes, uint16(l.index))
	return kept
}

// portable respells a number whose text depends on the file's notation, so that a model does not.
func portable(text string, x float64, isNumber bool) string {
	if !isNumber {
		return text
	}
	if plain, ok := table.ParseNumber(text); !ok || plain != x || strings.ContainsAny(text, ",−") {
		return levelKey(text, x, true)
	}
	return text
}

// levelKey is equal for two spellings of one category or label.
func levelKey(text string, x float64, isNumber bool) string {
	if isNumber {
		return table.NumberCell(x + 0)
	}
	return table.Key(text)
}

// sortedLevels returns the numbers in rising order, after the texts in alphabetical order.
func (c *column) sortedLevels() []*level {
	return slices.SortedFunc(maps.Values(c.levels), func(a, b *level) int {
		return cmp.Or(cmp.Compare(a.quantity, b.quantity), cmp.Compare(a.key, b.key), cmp.Compare(a.text, b.text))
	})
}

func spellings(levels []*level) []string {
	var texts []string
	for _, l := range levels {
		texts = append(texts, l.text)
	}
	return texts
}
