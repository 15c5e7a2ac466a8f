package source

import "text/template"

// cTemplate lays out a cFile, as a "source" and as a "header". The source repeats the declarations, so that it compiles alone.
var cTemplate = template.Must(template.New("").Parse(cHeader + cSource + cStraight + cLoops + cFloats + cIntegers))

const cHeader = `
{{define "one"}}void {{.Name}}(const {{.Port}} x[{{.Inputs}}], {{.Port}} y[{{.Outputs}}]){{end}}
{{define "batch"}}void {{.Name}}_batch(size_t n, const {{.Port}} *x, {{.Port}} *y){{end}}

{{define "declarations" -}}
{{.Comment}}
{{template "one" .}};

// {{.Name}}_batch does the same for n points, one after another in x, and puts their outputs one after another in y.
// The arrays must not overlap{{if le .Outputs .Inputs}}, unless y is x{{end}}. It keeps up to {{.Stacked}} more numbers on the stack.
{{template "batch" .}};
{{- end}}

{{define "header" -}}
` + HeaderMark + `

#ifndef {{.Name}}_H
#define {{.Name}}_H

#include <stddef.h>
{{if .Integer}}#include <stdint.h>
{{end}}
#ifdef __cplusplus
extern "C" {
#endif

{{template "declarations" .}}
{{if .Integer}}{{template "codes" .}}{{end}}
#ifdef __cplusplus
}
#endif

#endif
{{end}}
`

const cSource = `
{{define "source" -}}
// Written by epsnet.

{{if not .Integer}}#include <float.h>
{{end}}{{if .NeedsMath}}#include <math.h>
{{end -}}
#include <stddef.h>
#include <stdint.h>

{{template "declarations" .}}
{{if .Compact}}
#ifdef __OPTIMIZE_SIZE__
{{template "definitions" .Compact}}
#else
{{template "definitions" .}}
#endif
{{else}}{{template "definitions" .}}{{end -}}

// Compiled as C++, this file also gives the names that its header declares.
#if defined(__cplusplus) && !defined({{.Name}}_H)
namespace {{.Private "c"}} {
extern "C" {{template "one" .}} { ::{{.Name}}(x, y); }
extern "C" {{template "batch" .}} { ::{{.Name}}_batch(n, x, y); }
}
#endif
{{end}}

{{define "definitions" -}}
{{if .Integer}}{{template "integers" .}}{{else}}{{template "floats" .}}{{end}}
{{- range .Tables}}
// {{.Comment}}
static const {{.Element}} {{.Name}}[] = { {{- .List "    "}}
};
{{end}}
{{- range .Activations}}
// {{printf "%.200s" .Comment}}
{{template "inline"}}
static inline {{$.Value}} {{.Name}}({{$.Value}} z{{template "zero parameter" $}})
{
{{- if $.Zero}}
    (void)zero;
{{- end}}
{{- range .Body}}
    {{.}}
{{- end}}
}
{{end}}
{{if .Stages}}{{template "straight" .}}{{else}}{{template "loops" .}}{{end}}
{{end}}

{{define "inline" -}}
#if defined(__GNUC__) && !defined(__OPTIMIZE_SIZE__)
__attribute__((always_inline))
#endif
{{- end}}

{{define "zero parameter"}}{{if .Zero}}, {{.Value}} zero{{end}}{{end}}
{{define "zero argument"}}{{if .Zero}}, zero{{end}}{{end}}
{{define "read zero"}}{{if .Zero}}
    const {{.Value}} zero = {{.Private "zero"}};{{end}}{{end}}

{{define "if roomy"}}#if !defined(__OPTIMIZE_SIZE__) && SIZE_MAX > 65535 // where memory is short, points go one at a time{{end}}
{{define "blocks"}}for (; n >= {{.Lanes}}; n -= {{.Lanes}}, x += {{.Lanes}} * {{.Inputs}}, y += {{.Lanes}} * {{.Outputs}}){{end}}
{{define "rest" -}}
    for (; n > 0; n--, x += {{.Inputs}}, y += {{.Outputs}})
        {{.Name}}(x, y);
{{- end}}
`

const cStraight = `
{{define "straight" -}}
// The network, for a point whose inputs, and whose outputs, are a stride apart.
{{- if .Kept}} Each stage's outputs are the next one's inputs.{{end}}
{{range $k, $statements := .Stages -}}
{{template "inline"}}
static inline void {{$.Stage $k}}(const {{$.Port}} *x, {{$.Port}} *y, size_t stride{{template "zero parameter" $}})
{
    (void)x, (void)stride{{if $.Zero}}, (void)zero{{end}};
{{- range $statements}}
    {{.}}
{{- end}}
}

{{end -}}
{{template "one" .}}
{
{{- template "read zero" .}}
{{- if .Kept}}
    {{.Port}} kept[2][{{.Kept}}];
{{- end}}
{{- range .Calls "x" "y"}}
    {{.Name}}({{.From}}, {{.To}}, 1{{template "zero argument" $}});
{{- end}}
}

{{template "batch" .}}
{
{{template "if roomy"}}
{{- template "read zero" .}}
    {{template "blocks" .}} {
{{- /* A single input or output is used in place. A copy made in narrower vectors would stall each load of it. */}}
{{- $from := "x"}}{{$to := "y"}}
{{- if .Kept}}
        {{.Port}} kept[2][{{.Kept}} * {{.Lanes}}];
{{- end}}
{{- if gt .Outputs 1}}{{$to = "out"}}
        {{.Port}} out[{{.Outputs}} * {{.Lanes}}];
{{- end}}
{{- if gt .Inputs 1}}{{$from = "in"}}
        {{.Port}} in[{{.Inputs}} * {{.Lanes}}];
        for (size_t p = 0; p < {{.Lanes}}; p++)
            for (size_t i = 0; i < {{.Inputs}}; i++)
                in[i * {{.Lanes}} + p] = x[p * {{.Inputs}} + i];
{{- end}}
{{- range .Calls $from $to}}
{{- if and (eq .From "x") (eq .To "y")}}
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep // no point reads what another writes, even if y is x
#endif
{{- end}}
        for (size_t p = 0; p < {{$.Lanes}}; p++)
            {{.Name}}({{.From}} + p, {{.To}} + p, {{$.Lanes}}{{template "zero argument" $}});
{{- end}}
{{- if gt .Outputs 1}}
        for (size_t p = 0; p < {{.Lanes}}; p++)
            for (size_t i = 0; i < {{.Outputs}}; i++)
                y[p * {{.Outputs}} + i] = out[i * {{.Lanes}} + p];
{{- end}}
    }
#endif
    {{template "rest" .}}
}
{{- end}}
`

const cLoops = `
{{define "loops" -}}
// The network, for a constant number of points. For each point, in and out have room for a layer, and z for a sum.
#ifdef __GNUC__
__attribute__((always_inline))
#endif
static inline void {{.Private "points"}}(size_t points, const {{.Port}} *x, {{.Port}} *y, {{.Value}} *in, {{.Value}} *out, {{.Sum}} *z)
{
{{- template "read zero" .}}
    size_t neuron = 0, k = 0;
    for (size_t p = 0; p < points; p++)
        for (size_t i = 0; i < {{.Inputs}}; i++)
            in[i * points + p] = {{.Load (printf "x[p * %d + i]" .Inputs)}};
    for (size_t layer = 0; layer < {{.Layers}}; layer++) {
        for (size_t i = 0; i < {{.Private "sizes"}}[layer]; i++, neuron++) {
            {{.Value}} *const result = out + i * points;
            for (size_t p = 0; p < points; p++)
                z[p] = {{.Private "biases"}}[neuron];
            for (const size_t end = k + {{.Private "counts"}}[neuron]; k < end; k++) {
                const {{.Sum}} weight = {{.Private "weights"}}[k];
                const {{.Value}} *const source = in + {{.Private "sources"}}[k] * points;
                for (size_t p = 0; p < points; p++)
                    z[p] += weight * source[p];
            }
            for (size_t p = 0; p < points; p++)
                result[p] = {{.Finish "z[p]"}};
{{- range .Activations}}
            if ({{$.Private "kinds"}}[layer] == {{$.Kind .}})
                for (size_t p = 0; p < points; p++)
                    result[p] = {{$.Apply . "result[p]"}};
{{- end}}
        }
        {{.Value}} *const done = out;
        out = in;
        in = done;
    }
    for (size_t p = 0; p < points; p++)
        for (size_t i = 0; i < {{.Outputs}}; i++)
            y[p * {{.Outputs}} + i] = {{.Store "in[i * points + p]"}};
}

{{template "one" .}}
{
    {{.Value}} values[2][{{.Width}}] = { {0} };
    {{.Sum}} z[1];
    {{.Private "points"}}(1, x, y, values[0], values[1], z);
}

{{template "batch" .}}
{
{{template "if roomy"}}
    {{.Value}} values[2][{{.Width}} * {{.Lanes}}] = { {0} };
    {{.Sum}} z[{{.Lanes}}];
    {{template "blocks" .}}
        {{.Private "points"}}({{.Lanes}}, x, y, values[0], values[1], z);
#endif
    {{template "rest" .}}
}
{{- end}}
`

const cFloats = `
{{define "floats"}}
{{- if .Claims}}
#if {{if .Single}}FLT_MANT_DIG != 24{{else}}DBL_MANT_DIG != 53{{end}} || defined(__FAST_MATH__)
{{- if .Half}} || defined(__ASSOCIATIVE_MATH__){{end}}
#error "the proof needs IEEE 754 {{if .Single}}float32{{else}}float64{{end}}, without -ffast-math"
#endif
{{end}}
{{- if or .Claims .Half}}
// A neuron must be rounded once, and kept apart from the next layer. Where a compiler may do otherwise, it goes through memory.
#if FLT_EVAL_METHOD < 0 || FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2 || defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__)
typedef volatile {{.Value}} {{.Private "value"}};
#else
typedef {{.Value}} {{.Private "value"}};
#endif
{{else}}
typedef {{.Value}} {{.Private "value"}};
{{end}}
{{- if .Zero}}
// The compiler cannot see that this is 0, so it compares without a branch, and can vectorise.
static const volatile {{.Value}} {{.Private "zero"}} = 0;
{{end}}
{{- if .Half}}
// Rounds to the nearest float16, by adding a number whose last digit is worth one step of float16, and taking it away again.
{{template "inline"}}
static inline float {{.Private "half"}}(float z)
{
    const int32_t least = (int32_t)(127 - 14) << 23, most = (int32_t)(127 + 16) << 23; // as exponents of a float
    union { float value; int32_t bits; } shifter = {z};
    int32_t exponent = shifter.bits & INT32_C(0x7f800000);
    exponent = exponent < least ? least : exponent;
    exponent = exponent > most ? most : exponent;
    shifter.bits = exponent + (INT32_C(13) << 23) + (INT32_C(1) << 22);
    const {{.Private "value"}} shifted = z + shifter.value;
    const {{.Private "value"}} rounded = shifted - shifter.value;
    const {{.Private "value"}} scaled = rounded * 0x1p112f; // overflows just where a float16 does
    return scaled * 0x1p-112f;
}
{{end}}
{{- end}}
`

const cIntegers = `
{{define "integers"}}
typedef {{.Value}} {{.Private "value"}};
{{range .Rescalers}}
// Returns sum * factor / 2^shift, rounded to nearest with ties to even, and held between lo and hi. No negative number is shifted.
{{template "inline"}}
static inline {{$.Value}} {{.Name}}({{.Type}} sum, int32_t factor, int32_t shift, int32_t lo, int32_t hi)
{
    {{.Type}} level = sum * factor;
    if (shift > 0) {
        const {{.Type}} odd = ({{.Type}})((u{{.Type}})level >> shift & 1);
        level += (({{.Type}})1 << (shift - 1)) - 1 + odd;
        level = level < 0 ? ~(~level >> shift) : level >> shift;
    }
    level = level < lo ? lo : level;
    level = level > hi ? hi : level;
    return ({{$.Value}})level;
}
{{end}}
{{- end}}

{{define "codes"}}{{$in := .InputCoding}}{{$out := .OutputCoding}}
// The functions below are the only ones that use floats, and cost nothing unless they are called.
// Their values are volatile so that each operation is rounded to a float, whatever the compiler's options.

// {{.Public "encode"}} gives the codes of the inputs. An input that is NaN gets the least code.
static inline void {{.Public "encode"}}(const float x[{{.Inputs}}], {{.Port}} codes[{{.Inputs}}])
{
    static const float scales[] = { {{- $in.Scales}}}, offsets[] = { {{- $in.Offsets}}};
    for (size_t i = 0; i < {{.Inputs}}; i++) {
        volatile float level = x[i] - offsets[i], scale = scales[i];
        level = level / scale;
        level = level > {{$in.Lo}} ? level : {{$in.Lo}};
        level = level < {{$in.Hi}} ? level : {{$in.Hi}};
        level = level + 12582912.0f; // a float this large is a whole number
        codes[i] = ({{.Port}})((int32_t)level - 12582912 + ({{$in.Zero}}));
    }
}

// {{.Public "decode"}} gives the numbers that the outputs' codes stand for.
static inline void {{.Public "decode"}}(const {{.Port}} codes[{{.Outputs}}], float y[{{.Outputs}}])
{
    static const float scales[] = { {{- $out.Scales}}}, offsets[] = { {{- $out.Offsets}}};
    for (size_t i = 0; i < {{.Outputs}}; i++) {
        const volatile float scaled = (float)((int32_t)codes[i] - ({{$out.Zero}})) * scales[i];
        y[i] = scaled + offsets[i];
    }
}
{{end}}
`
