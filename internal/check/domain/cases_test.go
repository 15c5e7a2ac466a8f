package domain_test

import "testing"

func TestTermsThatJumpAreTakenCaseByCase(t *testing.T) {
	for text, defined := range map[string]bool{
		"1/if(x>0,1,-1)": true, "sqrt(if(x>y,x-y,0))": true, "sqrt(sign(x)*x)": true, "1/(sign(x)+0.5)": true,
		"log(if(x>0.5,x,if(x>0.7,-1,1)))": true,

		"1/sign(x)": false, "sqrt(if(x>0,x-0.5,1))": false, "sqrt(if(x>0,1,x))": false, "sqrt(if(x>0,-x,x+1))": false,
		"log(if(x>=0,x,1))": false, "1/if(x>0,x-0.25,1)": false, "sqrt(sign(x)^2-0.5)": false,
		// Each branch rises, but the least value is at the switch and not at the lower end.
		"sqrt(x+1-if(x>0.5,1.75,0))": false,
	} {
		if _, err := check(t, text, square); (err == nil) != defined {
			t.Errorf("%s: %v", text, err)
		}
	}
}
