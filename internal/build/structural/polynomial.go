package structural

import (
	"maps"
	"slices"
)

// polynomial gives the coefficient of each product of variables. A product lists its variables' numbers
// in rising order, one byte each, repeated by their powers.
type polynomial map[string]float64

// The limits on a polynomial, which keep the checker's own expansion quick.
const (
	maxVariables       = 64
	maxPolynomialTerms = 2500
)

func single(v int) string { return string([]byte{byte(v)}) }

func variable(v int) polynomial { return polynomial{single(v): 1} }

func (p polynomial) products() []string { return slices.Sorted(maps.Keys(p)) }

func (p polynomial) add(weight float64, q polynomial) {
	for product, c := range q {
		p[product] += weight * c
		if p[product] == 0 {
			delete(p, product)
		}
	}
}

// times returns nil if either factor is nil, or the product is too long. Like terms seldom shrink it more than fourfold.
func (p polynomial) times(q polynomial) polynomial {
	if p == nil || q == nil || len(p)*len(q) > 4*maxPolynomialTerms {
		return nil
	}
	result := polynomial{}
	for _, a := range p.products() {
		for b, c := range q {
			product := []byte(a + b)
			slices.Sort(product)
			result[string(product)] += p[a] * c
		}
	}
	if len(result) > maxPolynomialTerms {
		return nil
	}
	return result
}

func (p polynomial) power(n int) polynomial {
	result := polynomial{"": 1}
	for range n {
		result = result.times(p)
	}
	return result
}

// at puts a polynomial in place of each variable.
func (p polynomial) at(values []polynomial) polynomial {
	result := polynomial{}
	for _, product := range p.products() {
		term := polynomial{"": 1}
		for _, v := range []byte(product) {
			term = term.times(values[v])
		}
		if term == nil {
			return nil
		}
		result.add(p[product], term)
	}
	return result
}

func (p polynomial) degree() (degree int) {
	for product := range p {
		degree = max(degree, len(product))
	}
	return degree
}

// isMixed reports whether any product has different variables.
func (p polynomial) isMixed() bool {
	return slices.ContainsFunc(p.products(), func(product string) bool { return product != "" && product[0] != product[len(product)-1] })
}
