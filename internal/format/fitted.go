package format

import (
	"fmt"
	"strings"

	"github.com/epsnet/epsnet/internal/learn/table"
	"github.com/epsnet/epsnet/internal/model"
)

// tableWarnings lists the steps between a table and a fitted network, which eval takes and the network does not.
// Whoever runs the network in another program must take them. f may be nil.
func tableWarnings(f *model.Fitted) []string {
	if f == nil {
		return nil
	}
	var medians, categorical, indicators []string
	for _, c := range f.Columns {
		if len(c.Categories) == 0 {
			medians = append(medians, fmt.Sprintf("%s for %s", table.NumberCell(c.Median), table.Quote(c.Name)))
			continue
		}
		categorical = append(categorical, c.Name)
		for _, category := range c.Categories {
			indicators = append(indicators, c.Name+"="+category)
		}
	}
	var warnings []string
	if len(medians) > 0 {
		const shown = 12
		list := strings.Join(medians[:min(len(medians), shown)], ", ")
		if len(medians) > shown {
			list += fmt.Sprintf(", and %d more that a .json file lists", len(medians)-shown)
		}
		warnings = append(warnings, "the exported network does not fill in missing values; "+
			"give it the training median in place of one: "+list)
	}
	if len(categorical) > 0 {
		warnings = append(warnings, fmt.Sprintf("the exported network does not read the categories of %s; give it 1 or 0 for each of %s",
			table.List(categorical), table.List(indicators)))
	}
	if f.Loss == model.Logistic {
		warnings = append(warnings, fmt.Sprintf("the exported network gives a score for each of %s, not a label: "+
			"the largest predicts, and their softmax gives the probabilities", table.List(f.Labels)))
	} else if len(f.Labels) == 2 {
		warnings = append(warnings, fmt.Sprintf("the exported network gives a score, not a label: above 0 means %s, and otherwise %s",
			table.Quote(f.Labels[1]), table.Quote(f.Labels[0])))
	}
	return warnings
}
