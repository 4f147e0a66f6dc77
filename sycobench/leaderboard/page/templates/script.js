{% include "report/web/figures.js" %}
{% include "leaderboard/page/templates/navigation.js" %}
{% include "leaderboard/page/templates/submitting.js" %}
