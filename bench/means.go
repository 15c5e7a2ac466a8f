package main

import (
	"fmt"
	"math"
)

func geometricMean(ratios []float64) float64 {
	sum := 0.0
	for _, ratio := range ratios {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(ratios)))
}

// groupMeans collects ratios in groups, which keep their first order.
type groupMeans struct {
	groups []string
	ratios map[string][]float64
}

func (m *groupMeans) add(group string, ratio float64) {
	if m.ratios == nil {
		m.ratios = map[string][]float64{}
	}
	if m.ratios[group] == nil {
		m.groups = append(m.groups, group)
	}
	m.ratios[group] = append(m.ratios[group], ratio)
}

func (m *groupMeans) print(groupTitle, ratioTitle string) {
	fmt.Printf("\n| %s | %s (geometric mean) |\n|---|--:|\n", groupTitle, ratioTitle)
	for _, group := range m.groups {
		fmt.Printf("| %s | %.2f |\n", group, geometricMean(m.ratios[group]))
	}
}
