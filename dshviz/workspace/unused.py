"""Delete the text that only deleted records needed."""

from dshviz.workspace.documents.versions import delete_unused_versions
from dshviz.workspace.models import Reference


def delete_unused() -> None:
    Reference.objects.filter(waiting_in=None, nodes=None, proposal=None, execution=None, documentchange=None).delete()
    delete_unused_versions()
