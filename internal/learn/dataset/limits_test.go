package dataset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/model"
)

func TestLimits(t *testing.T) {
	var names strings.Builder
	for i := range maxInputs + 1 {
		fmt.Fprintf(&names, ",x%d", i)
	}
	for want, text := range map[string]string{
		"2001 inputs":              "y" + names.String() + "\n1" + strings.Repeat(",1", maxInputs+1) + "\n2" + strings.Repeat(",2", maxInputs+1),
		"more than 30000000 cells": "y,x" + strings.Repeat(",", 9998) + "\n" + strings.Repeat("1,2\n", 3001),
	} {
		if _, err := Read(strings.NewReader(text), Options{Target: "y"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	wide := &model.Fitted{Target: "y", Columns: []model.Column{{Name: "x", Categories: make([]string, 9999)}}}
	if _, err := ReadLike(strings.NewReader("y,x\n"+strings.Repeat("1,a\n", 3001)), "test", 0, wide); err == nil || !strings.Contains(err.Error(), "cells") {
		t.Errorf("a test table: got %v", err)
	}
}
