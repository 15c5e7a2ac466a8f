package dataset

import (
	"maps"
	"math"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/epsnet/epsnet/internal/learn/table"
)

// Two spellings, such as "red" and "Red", are most often one category. But "AA", "Aa" and "aa" are three.
// So a column is read with a level for each spelling, and the levels are merged once the target is known.

// apartScore is the square of the number of standard errors by which the targets of two spellings must differ for them
// to stay apart. Chance gives three standard errors about once in 370 times.
const apartScore = 9

// spellingGroups returns the column's levels in groups that have one key, each in order of appearance.
func (c *column) spellingGroups() map[string][]*level {
	groups := map[string][]*level{}
	for _, l := range slices.SortedFunc(maps.Values(c.levels), func(a, b *level) int { return a.index - b.index }) {
		groups[l.key] = append(groups[l.key], l)
	}
	return groups
}

// mergeSpellings makes each group of spellings one level, unless it is to stay apart.
func (c *column) mergeSpellings(staysApart func(group []*level) bool) {
	var merged [maxSpellings]uint16
	for _, group := range c.spellingGroups() {
		apart := len(group) == 1 || staysApart(group)
		for i, l := range group {
			if apart || i == 0 {
				merged[l.index] = uint16(l.index)
				continue
			}
			merged[l.index] = uint16(group[0].index)
			group[0].others = append(group[0].others, l.text)
			delete(c.levels, norm.NFC.String(l.text))
		}
	}
	for row, code := range c.codes {
		c.codes[row] = merged[code]
	}
}

func isText(group []*level) bool { return math.IsNaN(group[0].quantity) }

// mergeInputSpellings keeps spellings of text apart if the user asks for that, or if the column would otherwise be constant.
// It also keeps apart any that differ in one of the targets, which give a number for each of the rows.
func (c *column) mergeInputSpellings(rows []int, targets []func(i int) float64, asWritten bool) {
	if len(c.levels) == len(c.keys) {
		return
	}
	byLevel := make([][maxSpellings]moments, len(targets))
	for t, target := range targets {
		for i, row := range rows {
			byLevel[t][c.codes[row]].add(moments{count: 1, mean: target(i)})
		}
	}
	values := map[string]bool{}
	for _, l := range c.levels {
		if byLevel[0][l.index].count > 0 && !table.IsEmpty(l.text) {
			values[l.key] = true
		}
	}
	c.mergeSpellings(func(group []*level) bool {
		if isText(group) && (asWritten || len(values) == 1 && values[group[0].key]) {
			return true
		}
		for t := range byLevel {
			var all moments
			for _, l := range group {
				all.add(byLevel[t][l.index])
			}
			if slices.ContainsFunc(group, func(l *level) bool { return byLevel[t][l.index].standsOutFrom(all) }) {
				return true
			}
		}
		return false
	})
}

// moments summarises some numbers. squares is the sum of their squared distances from their mean.
type moments struct{ count, mean, squares float64 }

func (m *moments) add(other moments) {
	if other.count == 0 {
		return
	}
	gap, share := other.mean-m.mean, other.count/(m.count+other.count)
	m.squares += other.squares + gap*gap*m.count*share
	m.mean += gap * share
	m.count += other.count
}

// standsOutFrom reports whether the mean of a part is too far from that of the whole for chance. If k of n numbers
// are drawn at random, their mean has the variance squares·(n−k) / (k·n·(n−1)).
func (m moments) standsOutFrom(whole moments) bool {
	k, n, gap := m.count, whole.count, m.mean-whole.mean
	return k > 0 && k < n && gap*gap > apartScore*whole.squares*(n-k)/(k*n*(n-1))
}

func (s *Set) noteSpellings(c *column, levels []*level) {
	for _, l := range levels {
		if len(l.others) == 0 {
			continue
		}
		advice := ""
		if math.IsNaN(l.quantity) {
			advice = "; to keep them apart, name the column in --categories"
		}
		s.notef("column %s: read %s as %s%s", table.Quote(c.name), table.List(l.others), table.Quote(l.text), advice)
	}
}

// levelIndex finds a cell among a model's categories or labels.
type levelIndex struct {
	bySpelling map[string]int
	byKey      map[string][]int
	respelled  tally // cells of text that were found in another spelling
}

func indexLevels(texts []string) *levelIndex {
	index := &levelIndex{bySpelling: map[string]int{}, byKey: map[string][]int{}}
	for i, text := range texts {
		x, isNumber := table.ParseNumber(text)
		key := levelKey(text, x, isNumber)
		index.bySpelling[norm.NFC.String(text)] = i
		index.byKey[key] = append(index.byKey[key], i)
	}
	return index
}

// find returns the level that is spelled as a cell of the reader's row is, or else the only one with its key.
func (index *levelIndex) find(r *table.Reader, column int) (int, bool) {
	x, err := r.Parse(column)
	text := r.Text(column)
	if level, found := index.bySpelling[norm.NFC.String(portable(text, x, err == nil))]; found {
		return level, true
	}
	levels := index.byKey[levelKey(text, x, err == nil)]
	if len(levels) != 1 {
		return 0, false
	}
	if err != nil {
		index.respelled.add(r.Line(), text)
	}
	return levels[0], true
}
