package theory

import (
	"cmp"
	"fmt"
	"math"
)

// Rate describes the class of networks that a theorem takes for n samples, and the excess risk of its exact
// minimiser. The theorems give no constants, so the values are those of the orders, with each constant set to 1.
// The magnitude may be any large enough power of n.
type Rate struct {
	WidthExponent float64 // the power of n in the width, logarithms aside
	RiskExponent  float64 // the power of 1/n in the excess risk, logarithms aside

	Depth, Width, Nonzeros float64
	Risk                   float64
}

func enough(samples int) error {
	if samples < 2 {
		return fmt.Errorf("the number of samples is %d: give at least 2", samples)
	}
	return nil
}

func noiseExponent(noise float64) error {
	if !(noise >= 0) {
		return fmt.Errorf("the noise exponent is %v: give 0 or more, or inf", noise)
	}
	return nil
}

// RegressionRate is Theorem 2: least squares, for a Hölder function under unit Gaussian noise.
func RegressionRate(inputs int, alpha float64, samples int) (Rate, error) {
	if err := cmp.Or(smoothness(inputs, alpha), enough(samples)); err != nil {
		return Rate{}, err
	}
	d, n := float64(inputs), float64(samples)
	r := Rate{WidthExponent: d / (2*alpha + d), RiskExponent: 1 / (1 + d/(2*alpha)), Depth: math.Log(n)}
	r.Width = math.Pow(n, r.WidthExponent)
	r.Nonzeros = r.Width * r.Depth
	r.Risk = math.Pow(n, -r.RiskExponent) * math.Pow(r.Depth, 3)
	return r, nil
}

// ClassificationRate is Theorem 3: the hinge loss, for a Hölder class probability with Tsybakov's noise exponent, which may be +Inf.
func ClassificationRate(inputs int, alpha, noise float64, samples int) (Rate, error) {
	if err := cmp.Or(smoothness(inputs, alpha), noiseExponent(noise), enough(samples)); err != nil {
		return Rate{}, err
	}
	d, n := float64(inputs), float64(samples)
	r := Rate{WidthExponent: d / (alpha*(noise+2) + d), RiskExponent: 1 / (1 + 1/(noise+1) + d/(alpha*(noise+1))), Depth: math.Log(n)}
	effective := n / math.Pow(r.Depth, 3)
	r.Width = math.Pow(effective, r.WidthExponent)
	r.Nonzeros = r.Width * r.Depth
	r.Risk = math.Pow(effective, -r.RiskExponent)
	return r, nil
}

// Risk is a bound on the excess risk, split into what the class cannot express and what the sample cannot tell.
type Risk struct {
	Approximation float64
	Estimation    float64
	Delta         float64 // the radius of the covering that gives it
}

// RegressionRisk is Lemma A4. It bounds the expected squared L² error by Approximation + Estimation, for a regression
// function at most radius in size, under unit Gaussian noise. The estimator is a network of the class that is at most
// 2·radius in size, and whose expected training loss is within gap of the least. Some such network must be within eps of the function.
func (s Sieve) RegressionRisk(samples int, radius, eps, gap float64) (Risk, error) {
	if err := cmp.Or(enough(samples), positive("the radius", radius), positive("eps", eps)); err != nil {
		return Risk{}, err
	}
	if !(gap >= 0 && gap <= math.MaxFloat64) {
		return Risk{}, fmt.Errorf("the gap is %v: give 0 or more", gap)
	}
	// The lemma holds for every δ in (0,1], and the best power of 2 is near the best of all.
	best := Risk{Approximation: 4 * eps * eps, Estimation: math.Inf(1)}
	for delta := 1.0; delta > 0x1p-80; delta /= 2 {
		entropy, err := s.LogCovering(delta)
		if err != nil {
			return Risk{}, err
		}
		estimation := 4 * (16*radius*radius*(18*entropy+72)/float64(samples) + 128*radius*delta + gap) // the lemma's constants
		if estimation < best.Estimation {
			best.Estimation, best.Delta = estimation, delta
		}
	}
	return best, nil
}

// ClassificationRisk is Lemma A5. The hinge minimiser's excess error is at most a constant, which the lemma does not
// give, times the larger of two terms. Approximation is hinge, the least excess hinge risk in the class. Estimation
// is the least δ with log 𝒩(δ) ≤ n·δ^((q+2)/(q+1)).
func (s Sieve) ClassificationRisk(samples int, noise, hinge float64) (Risk, error) {
	_, invalid := s.LogSensitivity()
	if err := cmp.Or(invalid, enough(samples), noiseExponent(noise), positive("eps", hinge)); err != nil {
		return Risk{}, err
	}
	lo, hi := -200.0, 200.0 // log δ; the left side falls with it and the right side rises
	for range 60 {          // halvings, down to rounding
		mid := (lo + hi) / 2
		if entropy, _ := s.LogCovering(math.Exp(mid)); entropy <= float64(samples)*math.Exp(mid*(1+1/(noise+1))) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return Risk{Approximation: hinge, Estimation: math.Exp(hi), Delta: math.Exp(hi)}, nil
}
