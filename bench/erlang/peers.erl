%% Erlang versions of the messaging workloads, with the same arguments and output.
%% They use plain processes and messages, which are faster than gen_server.
-module(peers).
-export([main/1, ring/1, calls/1, fanin/1, spawn/1]).
-compile({no_auto_import, [spawn/1]}).

-spec main([string()]) -> no_return().
main([Workload, Size]) ->
    io:format("~b~n", [apply(?MODULE, list_to_existing_atom(Workload), [list_to_integer(Size)])]),
    halt().

%% Adds up Count results.
sum(0, Total) ->
    Total;
sum(Count, Total) ->
    receive
        {result, Value} -> sum(Count - 1, Total + Value)
    end.

call(Server, Request) ->
    Server ! {call, self(), Request},
    receive
        {reply, Value} -> Value
    end.

-spec ring(pos_integer()) -> integer().
ring(Hops) ->
    Main = self(),
    [First | Rest] = Nodes = [erlang:spawn(fun() -> relay(N, Main) end) || N <- lists:seq(1, 503)],
    [call(Node, Successor) || {Node, Successor} <- lists:zip(Nodes, Rest ++ [First])],
    First ! Hops,
    sum(1, 0).

relay(Number, Main) ->
    receive
        {call, From, Successor} ->
            From ! {reply, ok},
            relay(Number, Main, Successor)
    end.

relay(Number, Main, Successor) ->
    receive
        0 -> Main ! {result, Number};
        Left -> Successor ! Left - 1
    end,
    relay(Number, Main, Successor).

-spec calls(pos_integer()) -> integer().
calls(Calls) ->
    Main = self(),
    Client = fun() -> Main ! {result, client(erlang:spawn(fun() -> server(0) end), 0, Calls, 0)} end,
    [erlang:spawn(Client) || _ <- lists:seq(1, 8)],
    sum(8, 0).

client(_Server, Calls, Calls, Last) -> Last;
client(Server, I, Calls, _Last) -> client(Server, I + 1, Calls, call(Server, I)).

server(Total) ->
    receive
        {call, From, Amount} ->
            From ! {reply, Total + Amount},
            server(Total + Amount)
    end.

-spec fanin(pos_integer()) -> integer().
fanin(Rounds) ->
    %% What the manual advises for a process with a long queue and many senders.
    process_flag(message_queue_data, off_heap),
    Consumer = self(),
    [erlang:spawn(fun() -> producer(Consumer, Rounds, 0) end) || _ <- lists:seq(1, 64)],
    consumer(64 * Rounds * 100, 0, 0).

producer(_Consumer, 0, _I) ->
    ok;
producer(Consumer, Rounds, 100) ->
    call(Consumer, drained),
    producer(Consumer, Rounds - 1, 0);
producer(Consumer, Rounds, I) ->
    Consumer ! I,
    producer(Consumer, Rounds, I + 1).

consumer(Expected, Expected, Total) ->
    Total;
consumer(Expected, Seen, Total) ->
    receive
        {call, From, drained} ->
            From ! {reply, Seen},
            consumer(Expected, Seen, Total);
        Value when is_integer(Value) ->
            consumer(Expected, Seen + 1, Total + Value)
    end.

-spec spawn(pos_integer()) -> integer().
spawn(Leaves) ->
    branch(self(), 0, Leaves),
    sum(1, 0).

branch(Parent, First, Leaves) ->
    erlang:spawn(fun() -> Parent ! {result, grow(First, Leaves)} end).

grow(First, 1) ->
    First;
grow(First, Leaves) ->
    Step = Leaves div 10,
    [branch(self(), First + I * Step, Step) || I <- lists:seq(0, 9)],
    sum(10, 0).
