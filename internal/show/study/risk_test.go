package study

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/sigma"
)

func TestScheduleAttainsTheRateAndTheControlDoesNot(t *testing.T) {
	tanh, _ := sigma.Parse("tanh")
	for _, s := range []Simulation{
		{Alpha: 0.5, Inputs: 1, Activation: sigma.ReLU(), Repeats: 4, MaxRows: 4096},
		{Alpha: 1, Inputs: 2, Activation: tanh, Repeats: 4, MaxRows: 4096},
	} {
		r, err := s.Run(t.Context(), func(int, int) {})
		if err != nil {
			t.Fatal(err)
		}
		scheduled, frozen := r.Slope(r.Scheduled), r.Slope(r.Frozen)
		if math.Abs(scheduled.Slope-s.Rate()) > 0.12 || !(scheduled.StandardError < 0.06) || s.Attains(frozen.Slope) {
			t.Errorf("%+v: scheduled %+v, frozen %+v, theorem %v", s, scheduled, frozen, s.Rate())
		}
	}
}

func TestClassifierImprovesWithRows(t *testing.T) {
	s := Simulation{Classify: true, Alpha: 1, Noise: 1, Inputs: 1, Activation: sigma.ReLU(), Repeats: 16, MaxRows: 4096, NoControl: true}
	r, err := s.Run(t.Context(), func(int, int) {})
	if err != nil {
		t.Fatal(err)
	}
	if line := r.Slope(r.Scheduled); line.Slope > -0.25 || s.Rate() != -0.5 { // so few repeats leave an error near 0.1
		t.Errorf("the slope is %+v, and the theorem's %v", line, s.Rate())
	}
}

func TestAnUncertainSlopeIsInconclusive(t *testing.T) {
	s := Simulation{Classify: true, Alpha: 1, Noise: 1, Inputs: 1, Repeats: 4} // the limit is −0.35
	for line, want := range map[Line]string{
		{-0.22, 0.96}: inconclusive, {-0.9, 0.96}: inconclusive, {-0.22, 0.06}: inconclusive, {-0.5, math.NaN()}: inconclusive,
		{-0.22, 0.05}: missed, {-0.5, 0.05}: attained,
	} {
		if got := s.verdict(line); got != want {
			t.Errorf("%+v: got %s, want %s", line, got, want)
		}
	}
}

func TestTableFormats(t *testing.T) {
	table := Table{Columns: []string{"a", "b", "c"}}
	table.Add(Text("=1"), Number(0.12345), Number(math.NaN()))
	var csv strings.Builder
	if err := table.WriteCSV(&csv); err != nil || csv.String() != "a,b,c\n'=1,0.12345,\n" {
		t.Errorf("the CSV is %q, %v", csv.String(), err)
	}
	if data, err := json.Marshal(table); err != nil || string(data) != `[{"a":"=1","b":0.12345,"c":null}]` {
		t.Errorf("the JSON is %s, %v", data, err)
	}
}
