package format_test

import (
	"context"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/network"
)

func TestShortFormatsReadBack(t *testing.T) {
	bent, _ := activation.Parse("pwl:-1:0.5,0:0,1:2,3:1")
	for _, c := range []struct {
		formula, box string
		o            epsnet.Options
	}{
		{"gelu(x)", "x=-8:8", epsnet.Options{Precision: network.Int8}},
		{"log(x)+100; 7", "x=250:350", epsnet.Options{Precision: network.Int8, Activation: bent}},
		{"x*y", "x=-1:1,y=2:5", epsnet.Options{Precision: network.Int16, Eps: 0.1}},
		{"exp(x)", "x=-8:-1", epsnet.Options{Precision: network.Float16, Eps: 0.01}},
	} {
		m, err := epsnet.Compile(context.Background(), c.formula, c.box, c.o)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"net.json", "net.onnx"} {
			path := filepath.Join(t.TempDir(), name)
			if err := m.Save(path); err != nil {
				t.Fatal(err)
			}
			read, err := epsnet.Load(path)
			if err != nil {
				t.Fatalf("%s in %v: %v", c.formula, c.o.Precision, err)
			}
			if !reflect.DeepEqual(read.Network.Quantisation(), m.Network.Quantisation()) || !reflect.DeepEqual(read.Network.Layers(), m.Network.Layers()) {
				t.Errorf("%s in %v comes back from %s as another network", c.formula, c.o.Precision, name)
			}
			if report, err := epsnet.Verify(context.Background(), read, epsnet.VerifyOptions{}); err != nil || report.Verdict != epsnet.Proved {
				t.Errorf("%s in %v is not proved from %s: %v", c.formula, c.o.Precision, name, err)
			}
		}
		for _, name := range []string{"net.nnet", "net.lp", "net.csv", "net.safetensors"} {
			err := m.Save(filepath.Join(t.TempDir(), name))
			if c.o.Precision != network.Float16 && (err == nil || !strings.Contains(err.Error(), "cannot hold the rounding")) {
				t.Errorf("%s in %v gives %v", name, c.o.Precision, err)
			}
		}
	}
}

// The file is onnxruntime's default quantisation of a tanh network. The error is that measured in onnxruntime on x86 without VNNI.
func TestSaturatedProductsAreWithinTheRunBound(t *testing.T) {
	const measured, exact = 0.3557, 0.22
	path := "testdata/quantised.onnx"
	for range 2 {
		m, err := epsnet.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		report, err := epsnet.Verify(context.Background(), m, epsnet.VerifyOptions{Formula: "sin(x)", Box: "x=-3:3"})
		if err != nil {
			t.Fatal(err)
		}
		if found := report.Outputs[0]; !(found.RunBound > measured && found.RunBound < 1 && found.Attained < exact) {
			t.Errorf("%s has %+v", path, found)
		}
		path = filepath.Join(t.TempDir(), "net.json")
		if err := m.Save(path); err != nil {
			t.Fatal(err)
		}
	}
}
