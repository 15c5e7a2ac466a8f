package source

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
)

// cOperators marks with @ the place of a float32 function's suffix. Each comparison lets NaN through.
var cOperators = map[string]string{
	"Add": "$0 + $1", "Sub": "$0 - $1", "Mul": "$0 * $1", "Div": "$0 / $1", "Neg": "-$0", "Abs": "$0 < 0 ? -$0 : $0",
	"Min": "$0 > $1 ? $1 : $0", "Max": "$0 < $1 ? $1 : $0", "Clip": "$0 < $1 ? $1 : $0 > $2 ? $2 : $0",
	"Relu": "$0 < 0 ? 0 : $0", "LeakyRelu": "$0 < 0 ? $a * $0 : $0", "Elu": "$0 < 0 ? $a * expm1@($0) : $0",
	"Exp": "exp@($0)", "Log": "log@($0)", "Sqrt": "sqrt@($0)", "Tanh": "tanh@($0)", "Atan": "atan@($0)", "Erf": "erf@($0)",
	"Sigmoid": "1 / (1 + exp@(-$0))", "Softsign": "$0 / (1 + fabs@($0))",
	"Softplus": "($0 < 0 ? 0 : $0) + log1p@(exp@(-fabs@($0)))",
}

// C returns a C99 file for a named model, whose claim has been rechecked. The function is named for the file's stem.
func C(m *model.Model, stem string) (data []byte, warnings []string, err error) {
	if warnings, err = claim.WhenRun(m); err != nil {
		return nil, nil, err
	}
	t, err := newTables(m.Network)
	if err != nil {
		return nil, nil, err
	}
	float, suffix, digits := "double", "", "DBL_MANT_DIG != 53"
	if t.arithmetic == arith.Float32 {
		float, suffix, digits = "float", "f", "FLT_MANT_DIG != 24"
	}
	literal := func(x float64) string {
		if text := t.arithmetic.Text(x); strings.ContainsAny(text, ".e") {
			return text + suffix
		}
		return t.arithmetic.Text(x) + ".0" + suffix
	}
	activations, err := t.cActivations(dialect{cOperators, literal, "const " + float + " %s = %s;", "z = %s;"})
	if err != nil {
		return nil, nil, err
	}

	var w bytes.Buffer
	w.WriteString("// Written by epsnet.\n\n#include <float.h>\n")
	if t.curved() {
		w.WriteString("#include <math.h>\n")
	}
	if m.Certificate != nil {
		fmt.Fprintf(&w, "\n#if %s || defined(__FAST_MATH__)\n#error \"the proof needs IEEE 754 %v, without -ffast-math\"\n#endif\n",
			digits, m.Network.Precision())
	}
	w.WriteString("\n")
	name := strings.Join(words(stem), "_") + "_eval"
	t.writeComment(&w, m, name)
	fmt.Fprintf(&w, "void %s(const %s x[%d], %[2]s y[%[4]d])\n{\n", name, float, t.inputs, t.outputs)
	table := func(comment, element, name, entries string) {
		fmt.Fprintf(&w, "    // %s\n    static const %s %s[] = {%s\n    };\n", comment, element, name, entries)
	}
	const indent, index = "        ", "unsigned short"
	table("The neurons in each layer.", index, "size", list(indent, t.sizes, strconv.Itoa))
	if activations != "" {
		table("Each layer's activation; 0 is none.", index, "activation", list(indent, t.kinds, strconv.Itoa))
	}
	table("Each neuron's bias.", float, "bias", list(indent, t.biases, literal))
	table("How many weights each neuron has.", index, "count", list(indent, t.counts, strconv.Itoa))
	table("Those weights.", float, "weight", list(indent, t.weights, literal))
	table("The value of the layer before that each weight reads.", index, "source", list(indent, t.sources, strconv.Itoa))
	fmt.Fprintf(&w, cBody, float, t.width, t.inputs, len(t.sizes), strings.ReplaceAll(activations, "@", suffix), t.outputs, len(t.sizes)%2)
	return w.Bytes(), warnings, nil
}

const cBody = `
    %[1]s values[2][%[2]d] = {{0}};
    long neuron = 0, k = 0;
    for (long i = 0; i < %[3]d; i++)
        values[0][i] = x[i];
    for (long layer = 0; layer < %[4]d; layer++) {
        const %[1]s *in = values[layer %% 2];
        %[1]s *out = values[1 - layer %% 2];
        for (long i = 0; i < size[layer]; i++, neuron++) {
            %[1]s z = bias[neuron];
            for (const long end = k + count[neuron]; k < end; k++)
                z += weight[k] * in[source[k]];
%[5]s            out[i] = z;
        }
    }
    for (long i = 0; i < %[6]d; i++)
        y[i] = values[%[7]d][i];
}
`

func (t *tables) cActivations(d dialect) (string, error) {
	const indent = "            "
	var w strings.Builder
	for k, f := range t.activations {
		code, err := d.statements(f, t.arithmetic)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&w, "%sif (activation[layer] == %d) { // %v\n%[1]s    %[4]s\n%[1]s}\n",
			indent, k+1, f, strings.Join(code, "\n    "+indent))
	}
	return w.String(), nil
}
