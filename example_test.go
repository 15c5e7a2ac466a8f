package epsnet_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/construct"
)

func ExampleCompile() {
	m, err := epsnet.Compile(context.Background(), "sin(x)*y", "x=-pi:pi,y=0:2", epsnet.Options{Eps: 1e-4})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("within 1e-4:", m.Certificate.Outputs[0].RunBound <= 1e-4)

	points := []float64{0.5, 2, -1, 1} // two points, row by row
	values := make([]float64, 2)
	if err := m.Network.Eval(values, points); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", values)
	// Output:
	// within 1e-4: true
	// [0.96 -0.84]
}

func ExampleVerify() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "net.onnx")

	m, err := epsnet.Compile(ctx, "sqrt(x)", "x=0:1", epsnet.Options{Eps: 1e-3})
	if err == nil {
		err = m.Save(path)
	}
	if err == nil {
		m, err = epsnet.Load(path)
	}
	if err != nil {
		log.Fatal(err)
	}
	for _, options := range []epsnet.VerifyOptions{{}, {Eps: 1e-5}} {
		report, err := epsnet.Verify(ctx, m, options)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(report.Verdict)
	}
	// Output:
	// proved
	// refuted
}

// A network from elsewhere is verified by putting it in a Model.
func ExampleVerify_elsewhere() {
	square, err := construct.Square(3, construct.Options{})
	if err != nil {
		log.Fatal(err)
	}
	m := &epsnet.Model{Network: square.Network}
	report, err := epsnet.Verify(context.Background(), m, epsnet.VerifyOptions{Formula: "x^2", Box: "x=0:1"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v: the error is about %.3f\n", report.Verdict, report.Outputs[0].Bound)
	// Output: proved: the error is about 0.004
}

func ExampleModel_Export() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "term.lp")

	m, err := epsnet.Compile(ctx, "x*sin(y)", "x=1:4,y=0:pi", epsnet.Options{Eps: 0.05, Method: "structural"})
	if err != nil {
		log.Fatal(err)
	}
	warnings, err := m.Export(ctx, path, epsnet.ExportOptions{Maximize: m.Outputs[0]})
	if err != nil {
		log.Fatal(err)
	}
	program, err := os.ReadFile(path)
	fmt.Println(bytes.Contains(program, []byte("Maximize")), warnings, err)
	// Output: true [] <nil>
}
