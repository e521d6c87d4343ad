package api

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"example.com/akin/sidecar/cervigrams"
)

// WhyEmpty tells why a search for cervigrams found nothing.
type WhyEmpty struct {
	Rules  []string `json:"rules" doc:"The parameters to change so that it finds a case: a filter to leave out, or own_patient, proposals or across_stages to set. It is empty if no such change would help."`
	Detail string   `json:"detail" doc:"The same in a sentence"`
}

// defaultRules says what each rule leaves out that holds until the parameter of its name is set.
var defaultRules = map[string]string{
	"own_patient":   "the patient's own cases are left out",
	"proposals":     "markings that no person has confirmed are left out",
	"across_stages": "photographs of another stage are left out, since their colours cannot be compared",
}

// comparisonParameters say what is compared and how. They leave out no case.
var comparisonParameters = []string{"k", "by", "region", "weights", "method", "one_per_patient"}

// parameterField returns the field of a query that holds the parameter of a name.
func (in *Query) parameterField(name string) reflect.Value {
	fields := reflect.VisibleFields(reflect.TypeFor[Query]())
	n := slices.IndexFunc(fields, func(field reflect.StructField) bool { return field.Tag.Get("query") == name })
	return reflect.ValueOf(in).Elem().FieldByIndex(fields[n].Index)
}

// rulesInForce names the parameters by which a query may leave out cases.
// Where lifting either of two would help, the later one is blamed.
func (in *Query) rulesInForce() []string {
	var filters []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Query]()) {
		name := field.Tag.Get("query")
		isFilter := name != "" && defaultRules[name] == "" && !slices.Contains(comparisonParameters, name)
		if isFilter && !in.parameterField(name).IsZero() {
			filters = append(filters, name)
		}
	}
	// A filter on the stage lifts the rule across_stages, so that rule can only be judged after the filters.
	rules := slices.Concat([]string{"own_patient", "proposals"}, filters, []string{"across_stages"})
	isLifted := func(name string) bool { return defaultRules[name] != "" && in.parameterField(name).Bool() }
	return slices.DeleteFunc(rules, isLifted)
}

// lift changes a query so that a rule leaves out nothing.
func (in *Query) lift(rule string) {
	if defaultRules[rule] != "" {
		in.parameterField(rule).SetBool(true)
	} else {
		in.parameterField(rule).SetZero()
	}
}

// explainEmpty finds the rules that have emptied a search. It lifts them all, and then puts back each one with which
// there is still a result. These searches stay within what the caller may see.
func (c *call) explainEmpty(
	ctx context.Context, example *cervigrams.Example, by cervigrams.By, asked Query,
) (*WhyEmpty, error) {
	rules := asked.rulesInForce()
	finds, err := c.findsWithout(ctx, example, asked, rules)
	if err != nil {
		return nil, err
	}
	if !finds {
		return &WhyEmpty{Rules: []string{}, Detail: describeNoCase(by)}, nil
	}

	lifted := rules
	for _, rule := range rules {
		others := slices.DeleteFunc(slices.Clone(lifted), func(other string) bool { return other == rule })
		finds, err := c.findsWithout(ctx, example, asked, others)
		if err != nil {
			return nil, err
		}
		if finds {
			lifted = others
		}
	}
	return &WhyEmpty{Rules: lifted, Detail: describeRules(lifted)}, nil
}

// findsWithout tells whether a search finds any case once some of its rules are lifted.
func (c *call) findsWithout(ctx context.Context, example *cervigrams.Example, in Query, rules []string) (bool, error) {
	in.K = 1
	for _, rule := range rules {
		in.lift(rule)
	}
	query, err := c.parseQuery(in)
	if err != nil {
		return false, err
	}
	matches, _, err := c.findCervigrams(ctx, example, query)
	return len(matches) > 0, err
}

func describeNoCase(by cervigrams.By) string {
	switch by {
	case cervigrams.ByLook:
		return "there is no other cervigram to compare with"
	case cervigrams.ByWords:
		return "no cervigram has a marked region that fits these words"
	case cervigrams.ByCase:
		return "no other cervigram has a marked region of any of these types"
	default:
		return "no other cervigram has a marked region to compare with"
	}
}

func describeRules(rules []string) string {
	if len(rules) == 0 {
		return "a case has arrived during the search; search again"
	}
	var reasons []string
	for _, rule := range rules {
		reason, isDefault := defaultRules[rule]
		if !isDefault {
			reason = "the filter " + rule + " leaves out cases"
		}
		reasons = append(reasons, reason)
	}
	return "nothing is left because " + strings.Join(reasons, ", and ")
}
