// Swagger UI over our schema. “Try it out” acts as the signed-in user.

const domNode = document.querySelector("#manual");

window.SwaggerUIBundle({
  filter: true, // it draws only the operations in view, so the browser cannot search them
  domNode,
  url: domNode.dataset.schema,
  validatorUrl: null, // it would send the schema's address to another host
  syntaxHighlight: false, // its styles are inline
  defaultModelsExpandDepth: 0,
  showMutatedRequest: false,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": domNode.dataset.csrf } }),
});
