.PHONY: openapi
openapi: ## Regenerate docs/openapi.json from the routes
	UPDATE_OPENAPI=1 cargo test -p docket-router --lib openapi
