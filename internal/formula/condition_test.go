package formula

import (
	"strings"
	"testing"
)

// readCondition parses a whole text as one condition in x and y.
func readCondition(text string) (*Graph, Condition, error) {
	p, err := newParser(source{"condition", text}, NewGraph(2))
	if err != nil {
		return nil, Condition{}, err
	}
	p.names["x"], p.names["y"] = 0, 1
	c := p.condition()
	if p.peek().kind != endToken {
		p.stray()
	}
	if p.err != nil {
		return nil, c, p.err
	}
	return p.graph, c, nil
}

func holdsAt(g *Graph, c Condition, x, y float64) bool {
	if c.Kind == Comparison {
		gap := g.Evaluator([]ID{g.Margin(c)}, []ID{0, 1}).First(x, y)
		return gap > 0 || gap == 0 && !c.Strict
	}
	for _, part := range c.Parts {
		if holdsAt(g, part, x, y) == (c.Kind == Any) {
			return c.Kind == Any
		}
	}
	return c.Kind == All
}

func TestConditionsMeanWhatTheySay(t *testing.T) {
	for text, want := range map[string]func(x, y float64) bool{
		"x+y<=1":                         func(x, y float64) bool { return x+y <= 1 },
		"(x+y)*2 > (1)":                  func(x, y float64) bool { return (x+y)*2 > 1 },
		"0<=x<1":                         func(x, _ float64) bool { return 0 <= x && x < 1 },
		"1 ≥ x > y":                      func(x, y float64) bool { return 1 >= x && x > y },
		"x<-1 or x>1 and y>0":            func(x, y float64) bool { return x < -1 || x > 1 && y > 0 },
		"(x<-1 || x>1) && y>0":           func(x, y float64) bool { return (x < -1 || x > 1) && y > 0 },
		"not x<0 AND y<0":                func(x, y float64) bool { return x >= 0 && y < 0 },
		"!((x<0) & ((y+1)<=max(x,(0))))": func(x, y float64) bool { return x >= 0 || y+1 > max(x, 0) },
		"(not (x<0)) | ~(y≤1 ∨ x>y)":     func(x, y float64) bool { return x >= 0 || y > 1 && x <= y },
	} {
		g, c, err := readCondition(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		margin := g.Evaluator([]ID{g.Margin(c)}, []ID{0, 1})
		for x := -2.0; x <= 2; x += 0.5 {
			for y := -2.0; y <= 2; y += 0.5 {
				holds, m := want(x, y), margin.First(x, y)
				if holdsAt(g, c, x, y) != holds || holdsAt(g, c.Not(), x, y) == holds || m != 0 && m > 0 != holds {
					t.Errorf("%s at (%v, %v): want %v; the margin is %v", text, x, y, holds, m)
				}
			}
		}
	}
}

func TestFaultyConditionsAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"x+y=1":                            "cannot be an equation",
		"(x==1)":                           "cannot be an equation",
		"0<x==1":                           "cannot be an equation",
		"x!=y":                             "leave a gap",
		"x=<1":                             "write <= or >=",
		"x":                                "a comparison is due",
		"x<1 and y":                        "a comparison is due",
		"0<x>y":                            "point one way",
		"|x|>1":                            "abs(x)",
		"(x<1":                             "never closed",
		"x<":                               "a term is due",
		"z<1":                              "not in the box",
		"2x<1":                             "2*x",
		strings.Repeat("(", 5000) + "x<1":  "nested more than",
		strings.Repeat("not ", 5000) + "x": "nested more than",
	} {
		if _, _, err := readCondition(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", shorten(text), err, want)
		}
	}
}
