// Starts Swagger UI on the API's documentation page.
import { isDark } from "./dom.js";

const docs = document.getElementById("docs");
document.documentElement.classList.toggle("dark-mode", isDark());

SwaggerUIBundle({
  domNode: docs,
  url: docs.dataset.schema,
  deepLinking: true,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null, // the validator would send the schema's address to swagger.io
});
