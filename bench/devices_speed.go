package main

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/network"
)

// releaseCommit is the first release, whose C was a loop over tables.
const releaseCommit = "cd2e10c"

//go:embed speed
var speedSources embed.FS

// speedCase is a function of one input, as a formula, in C and in Go.
type speedCase struct {
	name, formula, c string
	f                func(x float64) float64
	lo, hi, eps      float64
}

var speedCases = []speedCase{
	{"GELU", "gelu(x)", "0.5f * x * (1 + erff(x * 0.70710678f))",
		func(x float64) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 }, -8, 8, 1e-3},
	{"SiLU", "x*sigmoid(x)", "x / (1 + expf(-x))", func(x float64) float64 { return x / (1 + math.Exp(-x)) }, -8, 8, 1e-3},
	{"exp", "exp(x)", "expf(x)", math.Exp, -8, 0, 1e-3},
	{"sRGB", "if(x<=0.0031308, 12.92*x, 1.055*x^(1/2.4)-0.055)", "x <= 0.0031308f ? 12.92f * x : 1.055f * powf(x, 1 / 2.4f) - 0.055f",
		func(x float64) float64 {
			if x <= 0.0031308 {
				return 12.92 * x
			}
			return 1.055*math.Pow(x, 1/2.4) - 0.055
		}, 0, 1, 1e-3},
	{"thermistor", "1/(1/298.15+log(x/(1-x))/3950)-273.15", "1 / (1 / 298.15f + logf(x / (1 - x)) / 3950) - 273.15f",
		func(x float64) float64 { return 1/(1/298.15+math.Log(x/(1-x))/3950) - 273.15 }, 0.05, 0.95, 0.05},
}

// timing is the CPU nanoseconds that a point takes, in single calls and in a batch.
type timing struct{ one, batch float64 }

// benchCSpeed times the float32 C beside the release's C for the same network, libm, and an interpolated table that meets the same eps.
func benchCSpeed() {
	release := buildRelease()
	var means groupMeans
	fmt.Println("\n| function | neurons | weights and biases | table entries | one call: ours | released | table | libm " +
		"| in a batch: ours | table | libm | batch at -O2: ours | table | Go: ours | released |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, c := range speedCases {
		folder := filepath.Join(scratch, c.name)
		ensure(os.CopyFS(folder, must(fs.Sub(speedSources, "speed"))))
		ensure(os.Rename(filepath.Join(folder, "go", "main.go.txt"), filepath.Join(folder, "go", "main.go")))
		options := epsnet.Options{Eps: c.eps, Precision: network.Float32}
		m := must(epsnet.Compile(context.Background(), c.formula, fmt.Sprintf("x=%v:%v", c.lo, c.hi), options))
		ensure(m.Save(filepath.Join(folder, "net.c")))
		ensure((&epsnet.Model{Network: m.Network}).Save(filepath.Join(folder, "bare.onnx")))
		runIn(folder, release, "export", "bare.onnx", "-o", "released.c")
		ensure(m.Save(filepath.Join(folder, "go", "net.go")))
		runIn(folder, release, "export", "bare.onnx", "-o", filepath.Join("go", "released.go"))
		values := c.leastTable()
		ensure(os.WriteFile(filepath.Join(folder, "entries.h"), c.entries(values), 0o666))

		plain, native := c.time(folder, "-O2"), c.time(folder, "-O3", "-march=native")
		var inGo, releasedGo float64
		printed := runIn(filepath.Join(folder, "go"), "go", "run", "main.go", "net.go", "released.go", fmt.Sprint(c.lo), fmt.Sprint(c.hi))
		must(fmt.Sscan(string(printed), &inGo, &releasedGo))
		size := m.Network.Size()
		fmt.Printf("| %s | %d | %d | %d | %.1f | %.1f | %.1f | %.1f | %.2f | %.2f | %.1f | %.2f | %.2f | %.1f | %.1f |\n",
			c.name, size.Neurons, size.Nonzeros, len(values),
			plain["net"].one, plain["released"].one, plain["table"].one, plain["libm"].one,
			native["net"].batch, native["table"].batch, native["libm"].batch, plain["net"].batch, plain["table"].batch, inGo, releasedGo)
		means.add("one call at -O2, beside the release", plain["released"].one/plain["net"].one)
		means.add("one call at -O2, beside the table", plain["table"].one/plain["net"].one)
		means.add("a batch at -O3 -march=native, beside the table", native["table"].batch/native["net"].batch)
		means.add("the same, with the table at the better of the two settings",
			min(native["table"].batch, plain["table"].batch)/native["net"].batch)
		means.add("a batch at -O2, beside the table", plain["table"].batch/plain["net"].batch)
		means.add("one call in Go, beside the release", releasedGo/inGo)
	}
	means.print("our code", "times as fast")
	benchPrecisionSpeed()
}

// benchPrecisionSpeed times the C for GELU in each precision, at a tolerance that suits it.
func benchPrecisionSpeed() {
	fmt.Println("\n| GELU in | eps | neurons | one call, -O2 | a batch, -O2 | a batch, -O3 -march=native |\n|---|--:|--:|--:|--:|--:|")
	for _, c := range []struct {
		precision  network.Precision
		port       string
		eps, limit float64 // limit is the size of the largest input, or of its code
	}{
		{network.Float64, "double", 1e-3, 8}, {network.Float32, "float", 1e-3, 8}, {network.Float16, "float", 0.01, 8},
		{network.Int16, "int16_t", 0.002, math.MaxInt16}, {network.Int8, "int8_t", 0.06, math.MaxInt8},
	} {
		folder := filepath.Join(scratch, "speed-"+c.precision.String())
		ensure(os.CopyFS(folder, must(fs.Sub(speedSources, "speed"))))
		m := must(epsnet.Compile(context.Background(), "gelu(x)", "x=-8:8", epsnet.Options{Eps: c.eps, Precision: c.precision}))
		ensure(m.Save(filepath.Join(folder, "net.c")))
		timed := func(flags ...string) (t timing) {
			runIn(folder, "gcc", append(flags, "-DPORT="+c.port, fmt.Sprint("-DLIMIT=", c.limit), "precision.c", "net.c", "-lm", "-o", "main")...)
			must(fmt.Sscan(string(runIn(folder, "./main")), &t.one, &t.batch))
			return t
		}
		plain, native := timed("-O2"), timed("-O3", "-march=native")
		fmt.Printf("| %v | %v | %d | %.1f | %.2f | %.2f |\n", c.precision, c.eps, m.Network.Size().Neurons, plain.one, plain.batch, native.batch)
	}
}

// runIn runs a program in a folder, and returns what it prints.
func runIn(folder, program string, args ...string) []byte {
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = folder, os.Stderr
	output, err := command.Output()
	if err != nil {
		failf("%s %s: %w", program, strings.Join(args, " "), err)
	}
	return output
}

// buildRelease builds the release's command from the repository's history, and returns its path.
func buildRelease() string {
	folder := filepath.Join(scratch, "release")
	ensure(os.Mkdir(folder, 0o777))
	runIn(".", "git", "archive", "-o", filepath.Join(folder, "all.tar"), releaseCommit)
	runIn(folder, "tar", "xf", "all.tar")
	runIn(folder, "go", "build", "-trimpath", "-o", "epsnet", "./cmd/epsnet")
	return filepath.Join(folder, "epsnet")
}

// time builds all contenders with the same flags, and runs them. "table" gets the best times of the table's layouts.
func (c speedCase) time(folder string, flags ...string) map[string]timing {
	runIn(folder, "gcc", slices.Concat(flags, []string{"main.c", "table.c", "net.c", "released.c", "-lm", "-o", "main"})...)
	timings := map[string]timing{}
	for line := range bytes.Lines(runIn(folder, "./main", fmt.Sprint(c.lo), fmt.Sprint(c.hi))) {
		var name string
		var t timing
		var distance float64
		must(fmt.Sscan(string(line), &name, &t.one, &t.batch, &distance))
		const roomForLibm = 1.01 // its float32 result is rounded too
		if !(distance <= roomForLibm*c.eps) {
			failf("%s: %s is %v from libm", c.name, name, distance)
		}
		timings[name] = t
	}
	values, lines, pairs := timings["values"], timings["lines"], timings["pairs"]
	timings["table"] = timing{min(values.one, lines.one, pairs.one), min(values.batch, lines.batch, pairs.batch)}
	return timings
}

// leastTable returns the shortest table of equal steps whose sampled error meets eps.
func (c speedCase) leastTable() []float64 {
	for pieces := 1; ; pieces++ {
		if values := c.table(pieces); c.tableError(values) <= c.eps {
			return values
		}
	}
}

// table returns the values at the knots. Each is moved by half the sag of the pieces beside it, which about halves the error.
func (c speedCase) table(pieces int) []float64 {
	at := func(place float64) float64 { return c.f(c.lo + (c.hi-c.lo)*place/float64(pieces)) }
	sag := func(piece int) float64 {
		left := float64(min(max(piece, 0), pieces-1))
		return at(left+0.5) - (at(left)+at(left+1))/2
	}
	values := make([]float64, pieces+1)
	for i := range values {
		values[i] = at(float64(i)) + (sag(i-1)+sag(i))/4
	}
	return values
}

func (c speedCase) tableError(values []float64) (worst float64) {
	const samples = 64 // of each piece
	pieces := len(values) - 1
	for i := range pieces {
		for k := range samples + 1 {
			share := float64(k) / samples
			x := c.lo + (c.hi-c.lo)*(float64(i)+share)/float64(pieces)
			worst = max(worst, math.Abs(values[i]+share*(values[i+1]-values[i])-c.f(x)))
		}
	}
	return worst
}

// entries returns the header that speed/table.c includes. The last value is repeated, for an input at the very end.
func (c speedCase) entries(values []float64) []byte {
	perUnit := float64(len(values)-1) / (c.hi - c.lo)
	values = append(slices.Clone(values), values[len(values)-1])
	var knots, offsets, slopes, pairs string
	for i, value := range values {
		slope := (values[min(i+1, len(values)-1)] - value) * perUnit
		offset := value - slope*(c.lo+float64(i)/perUnit)
		knots += fmt.Sprintf("%ef, ", value)
		offsets += fmt.Sprintf("%.8ef, ", offset)
		slopes += fmt.Sprintf("%.8ef, ", slope)
		pairs += fmt.Sprintf("{%.8ef, %.8ef}, ", offset, slope)
	}
	return fmt.Appendf(nil, "#define FORMULA %s\n#define LOW (%.8ef)\n#define PER_UNIT %.8ef\n"+
		"static const float values[] = {%s}, offsets[] = {%s}, slopes[] = {%s}, pairs[][2] = {%s};\n",
		c.c, c.lo, perUnit, knots, offsets, slopes, pairs)
}
