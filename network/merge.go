package network

import "fmt"

// maxProducts keeps a merge to seconds.
const maxProducts = 1 << 32

// merge returns a layer as a function of the values, so many in all, that its sources read.
func merge(layer Layer, sources []Neuron, values int) (Layer, error) {
	var weights, products int64
	for _, neuron := range layer.Neurons {
		var reached int64
		for _, w := range neuron.Weights {
			reached += int64(len(sources[w.From].Weights))
		}
		weights += min(reached, int64(values))
		products += reached
	}
	if weights > maxEntries {
		return Layer{}, errTooLarge
	}
	if products > maxProducts {
		return Layer{}, fmt.Errorf("merging the two maps takes %d products, and the limit is %d: use SparseConcatenate",
			products, int64(maxProducts))
	}

	merged := Layer{make([]Neuron, len(layer.Neurons)), layer.Activation, layer.Skips}
	sums, met := make([]float64, values), make([]bool, values)
	var read []int
	for i, neuron := range layer.Neurons {
		bias := neuron.Bias
		for _, w := range neuron.Weights {
			bias += float64(w.Value * sources[w.From].Bias)
			for _, v := range sources[w.From].Weights {
				sums[v.From] += float64(w.Value * v.Value)
				if !met[v.From] {
					met[v.From] = true
					read = append(read, v.From)
				}
			}
		}
		row := make([]Weight, 0, len(read))
		for _, from := range read {
			row = append(row, Weight{from, sums[from]})
			sums[from], met[from] = 0, false
		}
		merged.Neurons[i] = Neuron{row, bias}
		read = read[:0]
	}
	return merged, nil
}
