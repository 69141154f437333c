// A per-user reducer over a join: the customers who spent most, with their addresses.
function main() {
  return join(People(), Events({ from_date: "2025-01-01", to_date: "2025-03-31" }), { type: "inner" })
    .groupByUser(function (state, rows) {
      state = state || { email: rows[0].user.properties.$email, orders: 0, spent: 0 };
      for (var i = 0; i < rows.length; i++) {
        if (rows[i].event.name !== "Purchase") continue;
        state.orders++;
        state.spent += rows[i].event.properties.amount;
      }
      return state;
    })
    .filter(function (user) { return user.value.orders >= 5; })
    .map(function (user) { return user.value; })
    .sortDesc("spent");
}
