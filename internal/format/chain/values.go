package chain

import (
	"fmt"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

// Values is a list of inputs and neurons.
type Values struct {
	numbers []int
	own     *block // set if they are that block's neurons and nothing else reads them, so that it may still be changed
}

// Len returns their number.
func (v Values) Len() int { return len(v.numbers) }

// Current returns the current values, which may then be read any number of times.
func (c *Chain) Current() Values {
	c.current.own = nil
	return c.current
}

// Once returns the current values, for one use only. That use may then add its bias or its activation to their own neurons.
func (c *Chain) Once() Values { return c.current }

// Resume makes earlier values the current ones.
func (c *Chain) Resume(v Values) { c.current = v }

// Gather makes the current values a list of earlier ones. It adds no neuron.
func (c *Chain) Gather(width int, value func(i int) (among Values, place int)) {
	if c.err != nil {
		return
	}
	numbers := make([]int, width)
	for i := range numbers {
		among, place := value(i)
		numbers[i] = among.numbers[place]
	}
	c.current = Values{numbers: numbers}
}

// Constants makes the current values a list of constants.
func (c *Chain) Constants(width int, value Vector) {
	c.current = Values{}
	c.add(width, func(i int) network.Neuron { return network.Neuron{Bias: value(i)} })
	c.current.own = nil
}

func (c *Chain) blocksOf(v Values) (blocks []*block) {
	seen := map[*block]bool{}
	for i, number := range v.numbers {
		if b := c.owners[number]; (i == 0 || b != c.owners[v.numbers[i-1]]) && !seen[b] {
			blocks, seen[b] = append(blocks, b), true
		}
	}
	return blocks
}

// copyRepeats makes the current values distinct, by copying each that is there already. Adding its weights up would round them.
func (c *Chain) copyRepeats() {
	if c.err != nil || c.current.own != nil {
		return
	}
	before, seen := c.current, map[int]bool{}
	var repeats []int
	copies := map[int]int{} // from a place among the values to its place among the repeats
	for place, number := range before.numbers {
		if seen[number] {
			copies[place], repeats = len(repeats), append(repeats, place)
		}
		seen[number] = true
	}
	if repeats == nil {
		return
	}
	c.add(len(repeats), func(i int) network.Neuron { return scaled(repeats[i], 1, 0) })
	copied := c.current
	c.Gather(before.Len(), func(place int) (Values, int) {
		if k, repeated := copies[place]; repeated {
			return copied, k
		}
		return before, place
	})
}

// sharedRoundings is the slack of a sum that reads the current values. A runtime may fuse it with a matrix product among them,
// by starting the product's own sum from the other summand. That one then meets a rounding for each of the product's terms.
func (c *Chain) sharedRoundings(mayFuse func(*block) bool) (s model.Slack) {
	for _, b := range c.blocksOf(c.current) {
		if b.open && mayFuse(b) {
			s.Roundings = max(s.Roundings, b.terms)
		}
	}
	return s
}

// Sum makes the current values Σ factors[k]·parts[k], entry by entry.
func (c *Chain) Sum(parts []Values, factors ...float64) {
	width := parts[0].Len()
	c.Gather(width*len(parts), func(i int) (Values, int) { return parts[i/width], i % width })
	shared := c.sharedRoundings(func(*block) bool { return true })
	c.Product(width, len(parts), func(i int) Row {
		return func(k int) (int, float64) { return k*width + i, factors[k] }
	})
	if c.Loosen(shared); c.err == nil {
		c.current.own.terms = 0
	}
}

// Extreme makes the current values the greater of a and b for the sign 1, and the lesser for −1, as b + sign·relu(sign·(a − b)).
func (c *Chain) Extreme(a, b Values, sign float64) {
	c.Sum([]Values{a, b}, sign, -sign)
	c.Activate(activation.ReLU())
	c.Sum([]Values{b, c.Current()}, 1, sign)
}

// Power raises each value to a whole power k from 2 to 8, as relu(z)ᵏ ± relu(−z)ᵏ.
func (c *Chain) Power(k int) {
	repu, err := activation.Parse(fmt.Sprint("repu:", k))
	c.fail(err)
	width, signs := c.current.Len(), [2]float64{1, -1}
	c.add(2*width, func(i int) network.Neuron { return scaled(i/2, signs[i%2], 0) })
	c.Activate(repu)
	c.add(width, func(i int) network.Neuron {
		return network.Neuron{Weights: []network.Weight{{From: 2 * i, Value: 1}, {From: 2*i + 1, Value: signs[k%2]}}}
	})
}

// Multiply makes the current values a·b, as ((a + b)² − (a − b)²)/4. That is another computation, so there is no run bound.
func (c *Chain) Multiply(a, b Values) {
	var squares []Values
	for _, sign := range []float64{1, -1} {
		c.Sum([]Values{a, b}, 1, sign)
		c.Power(2)
		squares = append(squares, c.Current())
	}
	c.Sum(squares, 0.25, -0.25)
	c.Loosen(model.Slack{Uncovered: true})
}
