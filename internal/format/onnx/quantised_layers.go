package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
)

// pending is what has been done to the value since it was last dequantised.
type pending struct {
	neurons []quant.Neuron
	scales  []float32 // of each neuron's weights
	biased  bool
	paired  bool    // a pair of products may pass 16 bits
	narrow  bool    // the sources and the weights have 8 bits, so onnxruntime sums in 32
	stray   float64 // how far a runtime's sums may be from the neurons', in real units
	addends float64 // bounds the sum of an addition's codes times their scales, if both have 8 bits

	clip  *interval.Interval // a ReLU or Clip of the sums or the inputs
	curve sigma.Func
}

const saturationWarning = "on x86 without VNNI, onnxruntime may saturate some products of this file's signed 8-bit weights. The bounds " +
	"allow for that, and may be loose; to avoid it, quantise with reduce_range or with unsigned weights"

var errPairedZero = errors.New("its signed 8-bit weights have a zero point, and onnxruntime may saturate their products; " +
	"quantise with symmetric weights, with reduce_range or with unsigned weights")

// multiply reads a Gemm or a MatMul. The bias may be nil.
func (r *quantisedReader) multiply(n *node, w, bias *constant) error {
	transposed := n.int("transB", 0) != 0
	if r.stage != asLevels || n.float("alpha", 1) != 1 || n.float("beta", 1) != 1 || n.int("transA", 0) != 0 {
		return errQuantised
	}
	if w == nil || w.scale == nil || len(w.shape) != 2 || codeRanges[w.element] == [2]int32{} {
		return errors.New("its weights must be a matrix of 8-bit or 16-bit codes, with a scale")
	}
	sources, neurons, neuronAxis := int(w.shape[0]), int(w.shape[1]), int64(1)
	place := func(i, j int) int { return j*neurons + i }
	if transposed {
		sources, neurons, neuronAxis = neurons, sources, 0
		place = func(i, j int) int { return i*sources + j }
	}
	if sources != r.width || w.axis != neuronAxis && (w.scale.shape.count() > 1 || w.zero != nil && w.zero.shape.count() > 1) {
		return errors.New("its weights do not fit the value, or have a scale for each source")
	}
	if err := r.grow(neurons, neurons*sources); err != nil {
		return err
	}
	if elementSizes[w.element] > 1 {
		r.net.Arithmetic = arith.Int16
	}
	r.narrow = elementSizes[w.element] == 1 && elementSizes[r.coded.codes] == 1
	hasZero := false
	for i := range neurons {
		var neuron quant.Neuron
		for j := range sources {
			level, ok := whole(w.level(place(i, j)))
			if !ok || level != int64(int32(level)) {
				return errors.New("one of its weights is not a number")
			}
			neuron.Weights = append(neuron.Weights, quant.Weight{From: j, Value: int32(level)})
			// onnxruntime may add two neighbouring products in 16 bits: see rounding.pairLoss.
			pair := math.Abs(w.at(place(i, j)) + w.at(place(i, max(j-1, 0))))
			if j%2 == 1 && r.narrow && w.element == int8s && pair*math.MaxUint8 > math.MaxInt16 {
				r.paired, r.warnings = true, []string{saturationWarning}
			}
			hasZero = hasZero || w.level(place(i, j)) != w.at(place(i, j))
		}
		r.neurons, r.scales = append(r.neurons, neuron), append(r.scales, float32(w.scaleAt(place(i, 0))))
		if err := checkScale(last(r.scales)); err != nil {
			return err
		}
	}
	if r.paired && hasZero {
		return errPairedZero
	}
	r.stage, r.width = asSums, neurons
	if bias == nil {
		return nil
	}
	return r.add(bias)
}

func (r *quantisedReader) grow(neurons, weights int) error {
	r.extent.Layers, r.extent.Neurons, r.extent.Weights = r.extent.Layers+1, r.extent.Neurons+neurons, r.extent.Weights+weights
	return r.extent.Check()
}

// addSums reads a bias that is in the units of the sums.
func (r *quantisedReader) addSums(bias *constant) error {
	if !bias.isPlain(int32s) || !bias.isRow(r.width) {
		return errQuantised
	}
	for i := range r.neurons {
		r.neurons[i].Bias = int64(bias.entry(i))
	}
	r.biased = true
	return nil
}

// add reads the addition of a row of constants: a bias, or a layer of its own.
func (r *quantisedReader) add(row *constant) error {
	switch {
	case !row.isRow(r.width) || row.scale == nil && row.element != float32s || r.biased || r.clip != nil:
		return errQuantised
	case r.stage == asLevels:
		if err := r.startAddition(row); err != nil {
			return err
		}
	case r.stage != asSums:
		return errQuantised
	case row.element == int32s:
		// onnxruntime adds such codes straight to the sums, whatever their scale and zero point.
		for i, scale := range r.scales {
			k, meant := i%int(row.shape.count()), float64(r.coded.scale)*float64(scale)
			if row.level(k) != row.at(k) || !(math.Abs(row.scaleAt(k)-meant) <= 2*arith.Float32.Unit()*meant) {
				return errors.New("its bias must have the zero point 0, and the product of the value's and the weights' scales")
			}
		}
		return r.addSums(&constant{tensor: row.tensor})
	}
	// Any other bias is rounded to the units of the sums. A runtime may keep it as it is, or round it too by way of float32.
	for i, scale := range r.scales {
		unit := float64(r.coded.scale) * float64(scale)
		bias, ok := whole(math.Round(row.entry(i) / unit))
		if isGemm := r.stray == 0; !ok || isGemm && math.Abs(float64(bias)) > math.MaxInt32/2 {
			return errors.New("its bias is too large for its scales")
		}
		r.neurons[i].Bias = bias
	}
	r.stray = interval.AddUp(r.stray, r.biasRounding())
	r.biased = true
	return nil
}

func (r *quantisedReader) biasRounding() (most float64) {
	for i, neuron := range r.neurons {
		units := interval.AddUp(1, arith.Float32.SumError(4, math.Abs(float64(neuron.Bias))))
		most = max(most, interval.MulUp(units, float64(r.coded.scale)*float64(r.scales[i])))
	}
	return most
}

// startAddition starts a layer that passes each level on. Its weights are large, so that its sums are fine enough for the bias.
//
// onnxruntime's kernel for this multiplies the codes themselves by their scales, and adds a constant that makes up for the zero
// points. So each of its four terms may be as large as a scale times the number of codes, and it meets at most eight roundings.
func (r *quantisedReader) startAddition(row *constant) error {
	const weight, terms, roundings = 1 << 16, 2, 8
	size := float64(r.coded.scale) * math.Ldexp(terms, 8*int(elementSizes[r.coded.codes]))
	own := 0.0
	for i := range r.width {
		r.neurons = append(r.neurons, quant.Neuron{Weights: []quant.Weight{{From: i, Value: weight}}})
		r.scales = append(r.scales, 1.0/weight)
		if row.scale != nil {
			own = max(own, math.Abs(row.scaleAt(i%int(row.shape.count())))*math.Ldexp(terms, 8*int(elementSizes[row.element])))
		}
	}
	size = interval.AddUp(size, own)
	if elementSizes[r.coded.codes] == 1 && elementSizes[row.element] == 1 {
		r.addends = size
	}
	r.stage, r.stray = asSums, arith.Float32.SumError(roundings, size)
	return r.grow(r.width, r.width)
}

var errLostClip = errors.New("its scale is so small that onnxruntime drops the Clip before it; scale the values up")

// losesClip reports whether onnxruntime may drop a clip that changes some level. Its ClipQuantFusion drops one whose ends are
// within 2⁻²³ of those of the codes, however many levels that is. Twice that covers its roundings, where it is half a level or more.
func (q quantiser) losesClip(clip interval.Interval) bool {
	const near = 0x1p-22
	span, scale := q.span(), float64(q.scale)
	dropped := clip.Lo <= scale*float64(span.Lo)+near && clip.Hi >= scale*float64(span.Hi)-near
	return dropped && span != quant.Span{Lo: span.Nearest(clip.Lo / scale), Hi: span.Nearest(clip.Hi / scale)}
}

// clipped returns the levels that a QuantizeLinear can give after the pending clip, whose ends must round alike in every runtime.
func (r *quantisedReader) clipped(q quantiser) (quant.Span, error) {
	const clearOfTie = 0.45
	span := q.span()
	if r.clip == nil {
		return span, nil
	}
	if q.losesClip(*r.clip) {
		return span, errLostClip
	}
	levels := r.clip.Div(interval.Point(float64(q.scale)))
	narrowed := quant.Span{Lo: span.Nearest(levels.Lo), Hi: span.Nearest(levels.Hi)}
	for end, level := range map[float64]int32{max(levels.Lo, float64(span.Lo)): narrowed.Lo, min(levels.Hi, float64(span.Hi)): narrowed.Hi} {
		if !(math.Abs(end-float64(level)) < clearOfTie) {
			return span, errors.New("the Clip before it ends between two levels, or outside them; quantise the Clip's input too")
		}
	}
	return narrowed, nil
}

// checkOverflow refuses a layer whose integers onnxruntime's kernels may not hold. Its Gemm of 8-bit codes sums in 32 bits, even in
// a network that has 16 elsewhere. Its Add of them makes a level 32 bits before saturating it, so a huge one gets the least code.
func (r *quantisedReader) checkOverflow(q quantiser) error {
	overflows := func(n quant.Neuron) bool { return n.Reach(r.coded.span()) >= math.MaxInt32 }
	switch {
	case r.narrow && slices.ContainsFunc(r.neurons, overflows):
		return errors.New("the sums before it could overflow 32 bits; give them smaller biases, or fewer weights")
	case r.addends/float64(q.scale) > math.MaxInt32/2:
		return errors.New("its scale is so far below those of the Add before it that onnxruntime overflows; give it a larger one")
	}
	return nil
}

func (r *quantisedReader) endLayer(q quantiser) error {
	if err := r.checkOverflow(q); err != nil {
		return err
	}
	span, err := r.clipped(q)
	for i, scale := range r.scales {
		r.neurons[i].Multiplier = multiplierOf(r.coded.scale, scale, q.scale)
	}
	layer := quant.Layer{Neurons: r.neurons, Span: span}
	if r.paired { // it makes signed codes unsigned by adding 128
		layer.Paired, layer.PairedZero = true, uint8(-r.coded.span().Lo)
	}
	if r.stray > 0 { // the kernel of an addition also carries the zero point of its result through its roundings
		layer.Leeway = interval.AddUp(interval.DivUp(r.stray, float64(q.scale)), arith.Float32.SumError(4, float64(span.Hi-span.Lo+1)+math.Abs(float64(q.zero))))
	}
	r.net.Layers = append(r.net.Layers, layer)
	return err
}

// clipOf returns the ends of an activation that is a ReLU or a Clip, or nil.
func clipOf(f sigma.Func) *interval.Interval {
	if !slices.Contains(last(f.Graph(arith.Float32)).Args, 0) { // it does not read the argument itself
		return nil
	}
	return lastClip(f)
}

// lastClip returns the ends of the Relu or Clip that ends an activation's graph, or nil.
func lastClip(f sigma.Func) *interval.Interval {
	steps := f.Graph(arith.Float32)
	switch step := last(steps); step.Op {
	case "Relu":
		return &interval.Interval{Hi: math.Inf(1)}
	case "Clip":
		return &interval.Interval{Lo: steps[step.Args[1]].Value, Hi: steps[step.Args[2]].Value}
	}
	return nil
}

func (r *quantisedReader) activate(f sigma.Func) error {
	switch {
	case f.IsIdentity() || r.clip != nil:
		return errQuantised
	case r.stage == asLevels:
		r.stage, r.curve = asActivations, f
	case r.stage == asInput || r.stage == asSums || r.stage == asActivations:
		if r.clip = clipOf(f); r.clip == nil {
			return errQuantised
		}
	default:
		return errQuantised
	}
	return nil
}

// endCurve gives the last layer the pending activation. A ReLU that keeps its scale only narrows the layer's span.
func (r *quantisedReader) endCurve(q quantiser) error {
	span, err := r.clipped(q)
	if err != nil {
		return err
	}
	if len(r.net.Layers) == 0 || last(r.net.Layers).Curve != nil {
		return errQuantised
	}
	layer, scale := &r.net.Layers[len(r.net.Layers)-1], float64(q.scale)
	// onnxruntime drops a clip that the saturation after it makes needless, or nearly so.
	inner := interval.Interval{Lo: scale * float64(q.span().Lo+1), Hi: scale * float64(q.span().Hi-1)}
	switch clip, ending := clipOf(r.curve), lastClip(r.curve); {
	case ending != nil && q.losesClip(*ending):
		return errLostClip
	case clip != nil && q != r.coded && clip.Encloses(inner):
		return errRequantised
	case r.curve.IsReLU() && q == r.coded && r.clip == nil:
		layer.Span.Lo = 0
	default:
		layer.Curve = &quant.Curve{Activation: r.curve, In: r.coded.scale, Out: q.scale, Span: span}
	}
	return nil
}

// namedActivation returns the activation of an operator with no constant inputs, or the identity.
func namedActivation(op string, n *node) sigma.Func {
	name := map[string]string{
		"Relu": "relu", "Tanh": "tanh", "Sigmoid": "sigmoid", "Softplus": "softplus", "Softsign": "softsign", "Atan": "arctan",
		"Gelu":      "gelu",
		"LeakyRelu": fmt.Sprint("leaky-relu:", n.float("alpha", float64(float32(0.01)))), "Elu": fmt.Sprint("elu:", n.float("alpha", 1)),
	}[op]
	f, _ := sigma.Parse(name)
	return f
}

// activationAt returns the activation of the value that the first nodes spell, and their number, or 0. It is one that the file
// names, or a single operator.
func (r *quantisedReader) activationAt(nodes []*node) (sigma.Func, int) {
	n := nodes[0]
	if n.op == "Gelu" && slices.Equal(n.inputs, []string{r.current}) && n.text("approximate", "none") == "none" {
		return namedActivation(n.op, n), 1 // epsnet itself spells it with Erf
	}
	candidates := append(slices.Clip(r.hinted), namedActivation(n.op, n))
	if ends, err := r.arguments(n.inputs[1:]); n.op == "Clip" && err == nil && ends[0] != nil && ends[1] != nil {
		f, _ := sigma.Clip(ends[0].at(0), ends[1].at(0))
		candidates = append(candidates, f)
	}
	for _, f := range candidates {
		if length := r.spells(nodes, f); length > 0 {
			return f, length
		}
	}
	return sigma.Func{}, 0
}

// spells returns the number of nodes in an activation's graph, if the first nodes are just those, and otherwise 0.
func (r *quantisedReader) spells(nodes []*node, f sigma.Func) (length int) {
	steps := f.Graph(arith.Float32)
	names := []string{r.current}
	for _, step := range steps[1:] {
		if step.Op == sigma.Constant {
			names = append(names, "")
			continue
		}
		if length == len(nodes) {
			return 0
		}
		n := nodes[length]
		isArgument := func(name string, arg int) bool {
			if steps[arg].Op != sigma.Constant {
				return name == names[arg]
			}
			c, err := r.arguments([]string{name})
			return err == nil && c[0].isPlain(float32s) && len(c[0].shape) <= 1 && c[0].shape.count() == 1 && c[0].at(0) == steps[arg].Value
		}
		hasAlpha := step.Op == "LeakyRelu" || step.Op == "Elu"
		sameAttributes := len(n.attributes) == 0 && !hasAlpha || hasAlpha && namedActivation(n.op, n).String() == f.String()
		if n.op != step.Op || !sameAttributes || !slices.EqualFunc(n.inputs, step.Args, isArgument) {
			return 0
		}
		names, length = append(names, n.outputs[0]), length+1
	}
	return length
}
