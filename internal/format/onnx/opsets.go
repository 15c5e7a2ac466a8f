package onnx

import (
	"fmt"
	"maps"
	"slices"
)

// Before opset 6, many operators had other forms. Past the newest, an operator may have come to mean something else.
const oldestOpset, newestOpset = 6, 26

// lifetime is the opsets that have some form of an operator. A last of 0 means all later ones.
type lifetime struct{ first, last int64 }

// lifetimes lists the forms that not every opset has: an operator, or one with an attribute or a number of inputs.
var lifetimes = map[string]lifetime{
	"Erf": {first: 9}, "Where": {first: 9}, "CastLike": {first: 15}, "Gelu": {first: 20},
	"Sin": {first: 7}, "Cos": {first: 7}, "Expand": {first: 8}, "ConstantOfShape": {first: 9}, "Celu": {first: 12},
	"GatherND": {first: 11}, "HardSwish": {first: 14}, "Mish": {first: 18},

	"Gemm with 2 inputs":       {first: 11},
	"Clip with 2 inputs":       {first: 11},
	"Clip with 3 inputs":       {first: 11},
	"Dropout with 2 inputs":    {first: 12},
	"Dropout with 3 inputs":    {first: 12},
	"Slice with 3 inputs":      {first: 10},
	"Slice with 4 inputs":      {first: 10},
	"Slice with 5 inputs":      {first: 10},
	"Split with 2 inputs":      {first: 13},
	"ReduceSum with 2 inputs":  {first: 13},
	"ReduceMean with 2 inputs": {first: 18},
	"Squeeze with 2 inputs":    {first: 13},
	"Unsqueeze with 2 inputs":  {first: 13},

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
	"Add with broadcast":                    {last: 6},
	"Sub with broadcast":                    {last: 6},
	"Mul with broadcast":                    {last: 6},
	"Div with broadcast":                    {last: 6},
	"Pow with broadcast":                    {last: 6},
	"Gemm with broadcast":                   {last: 6},
	"Dropout with is_test":                  {last: 6},
	"BatchNormalization with is_test":       {last: 6},
	"ReduceSum with axes":                   {last: 12},
	"ReduceMean with axes":                  {last: 17},
	"Pad with pads":                         {last: 10},
	"Pad with 2 inputs":                     {first: 11},
	"Pad with 3 inputs":                     {first: 11},
	"Slice with starts":                     {last: 9},
	"Split with split":                      {last: 12},
	"Split with num_outputs":                {first: 18},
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
