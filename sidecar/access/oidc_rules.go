package access

import (
	"fmt"
	"slices"
)

// rightsFor returns the rights of the first rule that fits the claims of any of a user's tokens.
// Rules are not added up, or the administrator of one archive who reads another would administer both.
func (p *Provider) rightsFor(tokens ...map[string]any) (Rights, error) {
	refusal := ErrNoRule
	for n, rule := range p.cfg.Rules {
		for _, claims := range tokens {
			if slices.Contains(claimValues(claims, rule.Claim), rule.Value) {
				return p.ruleRights[n], nil
			}
			if isLeftOut(claims, rule.Claim) {
				refusal = overflowError{claim: rule.Claim}
			}
		}
	}
	return Rights{}, refusal
}

// isLeftOut tells whether a token only says where to ask for a claim (OpenID Connect Core, 5.6.2), or that it exists.
// Entra ID does one of these for a user who is in too many groups.
func isLeftOut(claims map[string]any, name string) bool {
	elsewhere, _ := claims["_claim_names"].(map[string]any)
	_, isElsewhere := elsewhere[name]
	return isElsewhere || (name == "groups" && claims["hasgroups"] != nil)
}

// overflowError is the [ErrNoRule] of a user whose token lacks a claim that the rules need, for want of room.
type overflowError struct{ claim string }

func (e overflowError) Error() string {
	const format = "the provider has left the claim %q out of this user's token, as Entra ID does above 200 groups; " +
		`in Akin's app registration, send only the "Groups assigned to the application", ` +
		`or assign app roles and write http.oidc.rules on the claim "roles"`
	return fmt.Sprintf(format, e.claim)
}

func (overflowError) Is(target error) bool { return target == ErrNoRule }
