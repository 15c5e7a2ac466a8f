package onnx

import (
	"fmt"
	"maps"
	"slices"
)

// Before opset 7, broadcasting followed other rules. Past the newest, an operator may have come to mean something else.
const oldestOpset, newestOpset = 7, 26

// lifetime is the opsets that have some form of an operator. A last of 0 means all later ones.
type lifetime struct{ first, last int64 }

// lifetimes lists the forms that not every opset has: an operator, or one with an attribute or a number of inputs.
var lifetimes = map[string]lifetime{
	"Erf": {first: 9}, "Where": {first: 9}, "CastLike": {first: 15}, "Gelu": {first: 20},

	"Gemm with 2 inputs":      {first: 11},
	"Clip with 2 inputs":      {first: 11},
	"Clip with 3 inputs":      {first: 11},
	"Dropout with 2 inputs":   {first: 12},
	"Dropout with 3 inputs":   {first: 12},
	"Squeeze with 2 inputs":   {first: 13},
	"Unsqueeze with 2 inputs": {first: 13},

	"BatchNormalization with spatial":       {last: 8},
	"BatchNormalization with training_mode": {first: 14},
	"Cast with saturate":                    {first: 19},
	"Cast with round_mode":                  {first: 24},
	"CastLike with saturate":                {first: 19},
	"CastLike with round_mode":              {first: 24},
	"Clip with min":                         {last: 10},
	"Clip with max":                         {last: 10},
	"Constant with value_float":             {first: 12},
	"Constant with value_floats":            {first: 12},
	"Constant with value_int":               {first: 12},
	"Constant with value_ints":              {first: 12},
	"Dropout with ratio":                    {last: 11},
	"Dropout with seed":                     {first: 12},
	"Reshape with allowzero":                {first: 14},
	"Shape with start":                      {first: 15},
	"Shape with end":                        {first: 15},
	"Squeeze with axes":                     {last: 12},
	"Unsqueeze with axes":                   {last: 12},
}

// opsetWarnings says why a runtime would refuse nodes at an opset. Their meaning is not in doubt, so they are still read.
func opsetWarnings(nodes []*node, opset int64) []string {
	if opset > newestOpset {
		return []string{fmt.Sprintf("the file has opset %d, and its operators were read as opset %d defines them; "+
			"export it with that one", opset, newestOpset)}
	}
	for _, n := range nodes {
		forms := []string{n.op, fmt.Sprintf("%s with %d inputs", n.op, len(n.inputs))}
		for _, attribute := range slices.Sorted(maps.Keys(n.attributes)) {
			forms = append(forms, n.op+" with "+attribute)
		}
		for _, form := range forms {
			life := lifetimes[form]
			if opset >= life.first && (life.last == 0 || opset <= life.last) {
				continue
			}
			return []string{fmt.Sprintf("no runtime will load the file: node %.80q is a %s, which its opset, %d, does not have; "+
				"export it with opset %d",
				n.name, form, opset, max(life.first, life.last))}
		}
	}
	return nil
}
