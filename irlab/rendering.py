from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    """`{{ form }}` and `{{ field.as_field_group }}` use the project's own partials."""

    form_template_name = "partials/form.html"
    field_template_name = "partials/field.html"
